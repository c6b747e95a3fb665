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
        for (size_t i = 0; i < COUNT_OF(table->folded); i++)
            free(table->folded[i]);
        for (unsigned i = 0; i < table->claim_count; i++) {
            cubesum_program_destroy(table->claims[i].program);
            free(table->claims[i].outputs);
            free(table->claims[i].lets);
        }
    }
    free(self);
}

scenario_column *scenario_add_column(scenario *self, scenario_table *table, cubesum_type type) {
    assert_true(table->column_count < MAX_SCENARIO_COLUMNS);
    bool is_montgomery = cubesum_field_describe(self->field)->has_montgomery_form && random_below(2);
    scenario_column *added = &table->columns[table->column_count++];
    *added = (scenario_column){.field = self->field,
                               .type = type,
                               .form = is_montgomery ? CUBESUM_MONTGOMERY : CUBESUM_CANONICAL,
                               .storage = (storage)random_below(STORAGE_COUNT),
                               .values = zeroed(table->height, sizeof(cubesum_value))};
    added->offset = random_below(3) ? 0 : 4;
    added->gap = random_below(3) ? 0 : 4 * random_below(5);
    for (uint64_t row = 0; row < table->height; row++)
        added->values[row] = random_value(self->field, type);
    return added;
}

scenario_table *scenario_add_table(scenario *self, uint64_t height, unsigned extra_variables,
                                   const char *types) {
    scenario_table *table = &self->tables[self->table_count++];
    table->height = height;
    table->next = (cubesum_next)random_below(2);
    while ((uint64_t)1 << table->variables < height)
        table->variables++;
    table->variables += extra_variables;
    unsigned rounds = table->variables > self->skip ? table->variables - self->skip : 0;
    self->round_count = (unsigned)max_u64(self->round_count, rounds + (self->skip > 0));
    for (; *types; types++)
        scenario_add_column(self, table, *types == 'e' ? CUBESUM_EXT : CUBESUM_BASE);
    return table;
}

scenario_claim *scenario_start_claim(scenario *self, scenario_table *table, bool has_eq) {
    assert_true(table->claim_count < MAX_SCENARIO_CLAIMS);
    scenario_claim *claim = &table->claims[table->claim_count++];
    claim->outputs = zeroed(MAX_OUTPUTS, sizeof(formula));
    claim->lets = zeroed(MAX_LETS, sizeof(formula));
    claim->has_weights = random_below(2);
    claim->has_eq = has_eq;
    claim->public_value = random_value(self->field, random_below(2) ? CUBESUM_EXT : CUBESUM_BASE);
    for (unsigned i = 0; i < table->variables; i++)
        claim->eq[i] = random_coordinate(self->field);
    return claim;
}

formula claim_add_let(scenario_claim *claim, formula value) {
    assert_true(claim->let_count < MAX_LETS);
    claim->lets[claim->let_count] = value;
    return formula_let(claim->lets, claim->let_count++);
}

void claim_add_output(const scenario *self, scenario_claim *claim, formula output) {
    assert_true(claim->output_count < MAX_OUTPUTS);
    claim->weights[claim->output_count] =
        claim->has_weights ? random_value(self->field, CUBESUM_EXT) : naive_integer(1);
    claim->outputs[claim->output_count++] = output;
}

void scenario_finish_claim(const scenario *self, const scenario_table *table, scenario_claim *claim) {
    cubesum_builder *builder;
    EXPECT_OK(cubesum_builder_create(&builder, self->field, &test_error));
    cubesum_expr_public(builder, "k");
    for (unsigned i = 0; i < table->column_count; i++)
        cubesum_expr_column(builder, formula_leaf(TERM_COLUMN, i).text, table->columns[i].type);
    for (unsigned i = 0; i < claim->let_count; i++) {
        cubesum_expr let = cubesum_expr_let(builder, formula_let(claim->lets, i).text);
        cubesum_expr_define(builder, let, cubesum_expr_parse(builder, claim->lets[i].text));
    }
    cubesum_expr outputs[MAX_OUTPUTS];
    for (size_t i = 0; i < claim->output_count; i++)
        outputs[i] = cubesum_expr_parse(builder, claim->outputs[i].text);
    EXPECT_OK(cubesum_program_compile(builder, &claim->program, outputs, claim->output_count, &test_error));
    cubesum_builder_destroy(builder);
}

scenario_claim *scenario_add_claim(scenario *self, scenario_table *table, unsigned factors, bool has_eq) {
    unsigned first_factor = table->claim_count;
    scenario_claim *claim = scenario_start_claim(self, table, has_eq);
    vocabulary words = {
        .field = self->field, .columns = table->column_count, .has_row_order = random_below(2)};
    for (uint64_t outputs = factors || random_below(2) ? 1 : 1 + random_below(3); outputs > 0; outputs--)
        claim_add_output(self, claim,
                         factors ? formula_product(factors, first_factor, table->column_count)
                                 : formula_random(&words, 4, 6));
    scenario_finish_claim(self, table, claim);
    return claim;
}

uint64_t scenario_next_row(const scenario_table *table, uint64_t row) {
    return row + 1 < table->height ? row + 1 : table->next == CUBESUM_NEXT_WRAP ? 0 : row;
}

bool scenario_selects(const scenario_table *table, cubesum_selector selector, uint64_t row) {
    return selector == CUBESUM_IS_FIRST ? row == 0
                                        : (selector == CUBESUM_IS_LAST) == (row + 1 == table->height);
}

void scenario_read_row(const scenario_table *table, cubesum_value *columns, cubesum_value *next,
                       cubesum_value *selectors, uint64_t row) {
    for (unsigned i = 0; i < table->column_count; i++) {
        columns[i] = table->columns[i].values[row];
        next[i] = table->columns[i].values[scenario_next_row(table, row)];
    }
    for (unsigned i = 0; i < SELECTOR_COUNT; i++)
        selectors[i] = naive_integer(scenario_selects(table, (cubesum_selector)i, row));
}

void claim_evaluate_lets(const scenario_claim *claim, cubesum_value *lets, cubesum_field field,
                         const formula_inputs *inputs) {
    for (unsigned i = 0; i < claim->let_count; i++)
        lets[i] = formula_value(&claim->lets[i], field, inputs);
}
