#include "scenario.h"

#include <stdlib.h>

/* Often exactly 0 or 1, where a prover that divides would fail. */
static cubesum_value random_coordinate(cubesum_field field) {
    return random_below(8) ? random_value(field, CUBESUM_EXT) : naive_integer(random_below(2));
}

scenario *scenario_create(cubesum_field field, cubesum_order order) {
    scenario *self = zeroed(1, sizeof *self);
    self->field = field;
    self->order = order;
    for (unsigned i = 0; i < CUBESUM_MAX_VARIABLES; i++)
        self->challenges[i] = random_coordinate(field);
    return self;
}

void scenario_destroy(scenario *self) {
    for (scenario_table *table = self->tables; table < self->tables + self->table_count; table++) {
        for (unsigned i = 0; i < table->column_count; i++)
            free(table->columns[i].values);
        for (unsigned i = 0; i < table->claim_count; i++)
            cubesum_program_destroy(table->claims[i].program);
    }
    free(self);
}

scenario_table *scenario_add_table(scenario *self, uint64_t height, unsigned extra_variables,
                                   const char *types) {
    scenario_table *table = &self->tables[self->table_count++];
    table->height = height;
    while ((uint64_t)1 << table->variables < height)
        table->variables++;
    table->variables += extra_variables;
    if (table->variables > self->round_count)
        self->round_count = table->variables;
    for (; *types; types++) {
        bool is_montgomery = cubesum_field_describe(self->field)->has_montgomery_form && random_below(2);
        scenario_column *added = &table->columns[table->column_count++];
        *added = (scenario_column){.field = self->field,
                                   .type = *types == 'e' ? CUBESUM_EXT : CUBESUM_BASE,
                                   .form = is_montgomery ? CUBESUM_MONTGOMERY : CUBESUM_CANONICAL,
                                   .storage = (storage)random_below(STORAGE_COUNT),
                                   .values = zeroed(height, sizeof(cubesum_value))};
        added->offset = random_below(3) ? 0 : 4;
        added->gap = random_below(3) ? 0 : 4 * random_below(5);
        for (uint64_t row = 0; row < height; row++)
            added->values[row] = random_value(self->field, added->type);
    }
    return table;
}

static void compile_claim(const scenario *self, const scenario_table *table, scenario_claim *claim) {
    cubesum_builder *builder;
    EXPECT_OK(cubesum_builder_create(&builder, self->field, &test_error));
    cubesum_expr_public(builder, "k");
    for (unsigned i = 0; i < table->column_count; i++) {
        char name[16];
        snprintf(name, sizeof name, "c[%u]", i);
        cubesum_expr_column(builder, name, table->columns[i].type);
    }
    cubesum_expr outputs[MAX_OUTPUTS];
    for (size_t i = 0; i < claim->output_count; i++)
        outputs[i] = cubesum_expr_parse(builder, claim->outputs[i].text);
    EXPECT_OK(cubesum_program_compile(builder, &claim->program, outputs, claim->output_count, &test_error));
    cubesum_builder_destroy(builder);
}

scenario_claim *scenario_add_claim(scenario *self, scenario_table *table, unsigned factors, bool has_eq) {
    scenario_claim *claim = &table->claims[table->claim_count];
    claim->output_count = factors || random_below(2) ? 1 : 1 + random_below(MAX_OUTPUTS);
    claim->has_weights = random_below(2);
    claim->has_eq = has_eq;
    claim->public_value = random_value(self->field, CUBESUM_EXT);
    for (size_t i = 0; i < claim->output_count; i++) {
        claim->weights[i] = claim->has_weights ? random_value(self->field, CUBESUM_EXT) : naive_integer(1);
        if (factors)
            formula_product(&claim->outputs[i], factors, table->claim_count, table->column_count);
        else
            formula_random(&claim->outputs[i], self->field, table->column_count);
    }
    for (unsigned i = 0; i < table->variables; i++)
        claim->eq[i] = random_coordinate(self->field);
    compile_claim(self, table, claim);
    table->claim_count++;
    return claim;
}
