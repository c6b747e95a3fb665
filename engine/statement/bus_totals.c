/* What a committed proof's lookups can add to their buses at most. */
#include "count_bounds.h"
#include "engine/base/arguments.h"

cubesum_status count_bounds_check_system(const constraint_system *system, cubesum_error *error) {
    for (size_t i = 0; !system->has_witness && i < system->table_count; i++) {
        const lookup_list *list = &system->tables[i].lookups;
        for (size_t k = 0; k < list->count; k++)
            if (list->items[k].kind == COUNT_CONSTRAINED &&
                (list->items[k].has_max_count || !list->items[k].has_free_count))
                return INVALID(error,
                               "table \"%s\", lookup %zu: its count reads a column and a public, or "
                               "row_index, so no key can bound it; make a column a witness, or give the "
                               "lookup free_count alone",
                               system->tables[i].name, k);
    }
    return CUBESUM_OK;
}

static void add_rows(count_totals *bus, bool is_negative, uint64_t magnitude, uint64_t rows) {
    uint64_t *total = &bus->by_sign[is_negative];
    if (__builtin_mul_overflow(magnitude, rows, &magnitude) ||
        __builtin_add_overflow(*total, magnitude, total))
        *total = UINT64_MAX;
}

/* The known counts of so many rows, on all of which the selectors and periodic columns are as on `row`. */
static cubesum_status add_known(const instance *claimed, const instance_table *given, count_totals *buses,
                                uint64_t row, uint64_t rows, cubesum_error *error) {
    const air_table *table = given->air;
    const field_ops *field = claimed->system->field;
    const lookup_list *list = &table->lookups;
    SCOPED(arena_free) arena memory = {0};
    element selectors[SELECTOR_COUNT];
    table_patterns patterns = instance_patterns(claimed, given);
    row_pattern *on_row;
    ARENA_TRY(on_row, &memory, patterns.count, error);
    patterns_on_row(&patterns, selectors, on_row, row);
    program_inputs inputs = {ARENA_ARRAY(&memory, element, table->column_count), selectors,
                             ARENA_ARRAY(&memory, uint32_t, table->column_count), on_row};
    const element *counts =
        inputs.next_places ? program_run(list->counts, &memory, claimed->publics, &inputs) : NULL;
    if (!counts)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        uint64_t magnitude;
        if (lookup->kind != COUNT_KNOWN)
            continue;
        TRY_AT(derive_count_bound(&magnitude, field, lookup, counts[i], error), error, "lookup %zu", i);
        if (!lookup->has_free_count)
            add_rows(&buses[lookup->bus], field->to_value(counts[i]).coefficients[0] != magnitude, magnitude,
                     rows);
    }
    return CUBESUM_OK;
}

static cubesum_status add_table(const instance *claimed, const instance_table *table, count_totals *buses,
                                const count_totals *summed, cubesum_error *error) {
    const lookup_list *list = &table->air->lookups;
    bool has_known = false;
    for (size_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        has_known |= lookup->kind == COUNT_KNOWN;
        if (lookup->kind == COUNT_CONSTRAINED && !lookup->has_free_count)
            add_rows(&buses[lookup->bus], lookup->has_leading_minus, lookup->max_count, table->height);
        for (unsigned sign = 0; count_has_totals(lookup) && sign < 2; sign++)
            add_rows(&buses[lookup->bus], sign, summed[list->first + i].by_sign[sign], 1);
    }
    uint64_t height = has_known ? table->height : 0, period = 1;
    for (size_t i = 0; has_known && i < list->counts->pattern_uses; i++)
        period = max_u64(period, list->counts->patterns[i].spec.period);
    if (height > 0)
        CUBESUM_TRY(add_known(claimed, table, buses, 0, 1, error));
    for (uint64_t row = 1; row <= period && row + 1 < height; row++)
        CUBESUM_TRY(add_known(claimed, table, buses, row, divide_up(height - 1 - row, period), error));
    return height > 1 ? add_known(claimed, table, buses, height - 1, 1, error) : CUBESUM_OK;
}

cubesum_status count_bounds_check(const instance *claimed, const count_totals *summed, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    SCOPED(arena_free) arena memory = {0};
    count_totals *buses;
    ARENA_TRY(buses, &memory, system->bus_count, error);
    for (size_t i = 0; i < system->table_count; i++)
        TRY_AT(add_table(claimed, &claimed->tables[i], buses, summed, error), error, "%s",
               air_label(&system->tables[i]).text);
    for (size_t i = 0; i < system->bus_count; i++)
        for (unsigned sign = 0; sign < 2; sign++)
            if (buses[i].by_sign[sign] >= system->field->info.modulus)
                return INVALID(error,
                               "bus \"%s\": its counts could wrap: the %s ones may add up to p or more in "
                               "magnitude; " FREE_COUNT_HINT,
                               system->buses[i].name, sign ? "negative" : "positive");
    return CUBESUM_OK;
}
