/* What follows from a system's heights and publics. Nothing is parsed or compiled here. */
#include "engine/base/arguments.h"
#include "instance.h"

#include <inttypes.h>

cubesum_status derive_count_bound(uint64_t *bound, const field_ops *field, const air_lookup *lookup,
                                  element count, cubesum_error *error) {
    cubesum_value value = field->to_value(count);
    *bound = min_u64(value.coefficients[0], field->info.modulus - value.coefficients[0]);
    if (!value_is_base(&value) && lookup->has_max_count)
        return INVALID(error, "the count is no integer, and so can have no max_count");
    if (!value_is_base(&value) && !lookup->has_free_count)
        return INVALID(error, "the count is no integer; " FREE_COUNT_HINT);
    if (lookup->has_max_count && *bound > lookup->max_count)
        return INVALID(error, "the count's magnitude is %" PRIu64 ", and its max_count %" PRIu64, *bound,
                       lookup->max_count);
    if (lookup->has_free_count && !lookup->has_max_count) /* nobody asks */
        *bound = 0;
    return CUBESUM_OK;
}

/* Adds what a table's rows are known to add to each bus at most. A total sticks at UINT64_MAX. */
static cubesum_status bound_counts(const instance *self, arena *memory, const instance_table *table,
                                   uint64_t *totals, cubesum_error *error) {
    const lookup_list *list = &table->air->lookups;
    const element *constants = program_run(list->counts, memory, self->publics, NULL);
    if (!constants)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        uint64_t bound = lookup->max_count, *total = &totals[lookup->bus];
        if (lookup->has_constant_count)
            CUBESUM_TRY(derive_count_bound(&bound, self->system->field, lookup, constants[i], error));
        if (__builtin_mul_overflow(bound, table->height, &bound) ||
            __builtin_add_overflow(*total, bound, total))
            *total = UINT64_MAX;
    }
    return CUBESUM_OK;
}

static bool reads_extension(const cubesum_program *program, const cubesum_value *publics) {
    bool found = false;
    for (size_t i = 0; i < program->column_uses; i++)
        found |= program->columns[i].type == CUBESUM_EXT;
    for (size_t i = 0; i < program->public_uses; i++)
        found |= !value_is_base(&publics[program->publics[i].index]);
    return found;
}

static cubesum_status derive_lookups(instance *self, arena *memory, cubesum_error *error) {
    const constraint_system *system = self->system;
    uint64_t *totals = ARENA_ARRAY(memory, uint64_t, system->bus_count);
    cubesum_tree *trees = ARENA_ARRAY(memory, cubesum_tree, system->table_count);
    ARENA_TRY(self->tree_claims, memory, system->table_count, error);
    cubesum_gkr_config config = {sizeof config, system->field->id, system->order, .trees = trees};
    for (size_t i = 0; i < system->claim_count; i++) {
        instance_table *table = &self->tables[system->claims[i].table];
        if (system->claims[i].kind != CLAIM_LEAVES || table->height == 0)
            continue;
        CUBESUM_TRY(bound_counts(self, memory, table, totals, error));
        table->has_ext_counts = reads_extension(table->air->lookups.counts, self->publics);
        self->tree_claims[config.tree_count] = i;
        trees[config.tree_count++] =
            (cubesum_tree){sizeof *trees, table->height, .columns = table->air->lookups.count};
    }
    for (size_t i = 0; i < system->bus_count; i++)
        if (totals[i] >= system->field->info.modulus)
            return INVALID(error,
                           "bus \"%s\": its counts could wrap: their bounds, times their tables' heights, "
                           "add up to p or more; " FREE_COUNT_HINT,
                           system->buses[i].name);
    return config.tree_count > 0 ? forest_read(&self->forest, memory, &config, error) : CUBESUM_OK;
}

static cubesum_status derive_constants(instance *self, arena *memory, cubesum_error *error) {
    if (!(self->planned = ARENA_ARRAY(memory, const element *, self->system->claim_count)))
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < self->system->claim_count; i++)
        if (!(self->planned[i] = program_run(self->system->claims[i].program, memory, self->publics, NULL)))
            return OUT_OF_MEMORY(error);
    return CUBESUM_OK;
}

cubesum_status derive_shapes(instance *self, arena *memory, cubesum_error *error) {
    CUBESUM_TRY(height_bounds_check(self, error));
    self->most_constraints = 0;
    self->has_sums = false;
    for (size_t i = 0; i < self->system->table_count; i++) {
        instance_table *table = &self->tables[i];
        table->air = &self->system->tables[i];
        table->variables = variables_of(table->height);
        self->most_constraints =
            max_u64(self->most_constraints, table->height ? table->air->constraint_count : 0);
        self->has_sums |= table->height > 0 && table->air->sum_count > 0;
    }
    return self->system->bus_count > 0 ? derive_lookups(self, memory, error) : CUBESUM_OK;
}

cubesum_status derive_instance(instance *self, arena *memory, cubesum_error *error) {
    CUBESUM_TRY(derive_shapes(self, memory, error));
    CUBESUM_TRY(sumchecks_lay_out(self, memory, error));
    return derive_constants(self, memory, error);
}
