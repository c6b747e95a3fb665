#include "counted.h"

static const node *behind_lets(const cubesum_builder *builder, cubesum_expr expression) {
    while (builder->nodes[expression].kind == NODE_LET)
        expression = builder->nodes[expression].a;
    return &builder->nodes[expression];
}

/* The counted column whose negative is a lookup's count, or NULL. */
static const node *balanced_column(const air_table *table, size_t lookup) {
    const node *count = behind_lets(table->builder, lookup_count_expression(&table->lookups, lookup));
    const node *negated = count->kind == NODE_NEG ? behind_lets(table->builder, count->a) : NULL;
    return negated && negated->kind == NODE_COLUMN && table->is_counted[negated->number] ? negated : NULL;
}

static const char *name_of(const node *column) { return column->name ? column->name : "without a name"; }

static cubesum_status find_listings(constraint_system *system, air_table *table, bool *has_base_listing,
                                    cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    size_t *listings;
    ARENA_TRY(listings, &memory, table->builder->column_count, error);
    for (size_t i = 0; i < table->lookups.count; i++) {
        air_lookup *lookup = &table->lookups.items[i];
        const node *column = balanced_column(table, i);
        if (!column)
            continue;
        listings[column->number]++;
        lookup->counted_column = (uint32_t)column->number;
        lookup->is_counted = system->buses[lookup->bus].is_counted = true;
        lookup->has_free_count |= !lookup->has_max_count;
        has_base_listing[lookup->bus] |= column->type == CUBESUM_BASE;
    }
    for (const node *part = table->builder->nodes; part < table->builder->nodes + table->builder->node_count;
         part++)
        if (part->kind == NODE_COLUMN && table->is_counted[part->number] && listings[part->number] != 1)
            return INVALID(error,
                           "the counted column %s needs exactly one lookup whose count is -%s, and has %zu",
                           name_of(part), part->name ? part->name : "it", listings[part->number]);
    return CUBESUM_OK;
}

/* Of an expression, as it is written. */
typedef struct reach {
    const node *counted; /* any such column, or its next row */
    bool has_ext_column;
} reach;

static cubesum_status find_reaches(reach **reaches, arena *memory, const air_table *table,
                                   cubesum_error *error) {
    const node *nodes = table->builder->nodes;
    node_order order;
    CUBESUM_TRY(walk_expressions(table->builder, memory, &order, table->lookups.outputs,
                                 table->lookups.output_count, error));
    ARENA_TRY(*reaches, memory, table->builder->node_count, error);
    for (uint32_t i = 0; i < order.count; i++) {
        const node *part = &nodes[order.nodes[i]];
        reach a = (*reaches)[part->a], b = (*reaches)[part->b];
        (*reaches)[order.nodes[i]] =
            part->kind == NODE_COLUMN || part->kind == NODE_NEXT
                ? (reach){table->is_counted[part->number] ? part : NULL, part->type == CUBESUM_EXT}
                : (reach){a.counted ? a.counted : b.counted, a.has_ext_column || b.has_ext_column};
    }
    return CUBESUM_OK;
}

static cubesum_status check_lookups(const constraint_system *system, const air_table *table,
                                    const bool *has_base_listing, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    reach *reaches;
    CUBESUM_TRY(find_reaches(&reaches, &memory, table, error));
    for (size_t i = 0; i < table->lookups.count; i++) {
        const air_lookup *lookup = &table->lookups.items[i];
        const air_bus *bus = &system->buses[lookup->bus];
        const cubesum_expr *outputs = table->lookups.outputs + lookup->first_output;
        for (uint32_t k = 0; bus->is_counted && k < lookup->value_count + !lookup->is_counted; k++)
            if (reaches[outputs[k]].counted)
                return INVALID(
                    error, "lookup %zu reads the counted column %s, so its bus \"%s\" cannot be counted too",
                    i, name_of(reaches[outputs[k]].counted), bus->name);
        if (has_base_listing[lookup->bus] && !lookup->is_counted &&
            reaches[outputs[lookup->value_count]].has_ext_column)
            return INVALID(error,
                           "lookup %zu: its count reads an ext column, so the counted columns of bus \"%s\" "
                           "need the type ext",
                           i, bus->name);
    }
    return CUBESUM_OK;
}

cubesum_status counted_resolve(constraint_system *system, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    bool *has_base_listing;
    ARENA_TRY(has_base_listing, &memory, system->bus_count, error);
    for (air_table *table = system->tables; table < system->tables + system->table_count; table++)
        TRY_AT(find_listings(system, table, has_base_listing, error), error, "%s", air_label(table).text);
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        TRY_AT(check_lookups(system, table, has_base_listing, error), error, "%s", air_label(table).text);
    return CUBESUM_OK;
}
