/* Writing a key. A lack of memory shows in the arena at the end. */
#include "engine/air/numbering.h"
#include "key.h"

static void put_bytes(key_writer *self, const void *bytes, size_t count) {
    if (self->count + count > self->capacity) {
        uint8_t *larger = ARENA_ARRAY(self->memory, uint8_t, 2 * (self->count + count));
        if (!larger)
            return;
        self->bytes = self->bytes ? memcpy(larger, self->bytes, self->count) : larger;
        self->capacity = 2 * (self->count + count);
    }
    memcpy(self->bytes + self->count, bytes, count);
    self->count += count;
}

static void put_number(key_writer *self, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        put_bytes(self, &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    put_bytes(self, &(uint8_t){(uint8_t)number}, 1);
}

static void put_text(key_writer *self, const char *text) {
    put_number(self, strlen(text));
    put_bytes(self, text, strlen(text));
}

static void put_optional_values(key_writer *self, const field_ops *field, const cubesum_value *values,
                                size_t count) {
    put_number(self, values != NULL);
    for (size_t i = 0; values && i < count; i++)
        for (unsigned k = 0; k < field->info.degree; k++)
            put_number(self, values[i].coefficients[k]);
}

static void put_heights(key_writer *self, const instance *claimed, const instance_table *table) {
    const air_table *air = table->air;
    bool is_free = air_has_free_height(air);
    uint64_t least = is_free ? air->min_rows : table->height, most = is_free ? air->max_rows : table->height;
    for (size_t i = air->first_sum; i < air->first_sum + air->sum_count; i++) {
        if (!claimed->sums[i].eq)
            continue;
        least = max_u64(least, table->variables ? power_of_two(table->variables) / 2 + 1 : 0);
        most = min_u64(most, power_of_two(table->variables));
    }
    put_number(self, least);
    put_number(self, most);
}

static void put_periodic_columns(key_writer *self, const cubesum_builder *builder) {
    put_number(self, builder->periodic_count);
    FOR_EACH_PERIODIC(periodic, builder) {
        put_number(self, periodic->period);
        for (uint32_t i = 0; i < periodic->period; i++)
            put_number(self, periodic->values[i]);
    }
}

static void put_nodes(key_writer *self, const numbering *graph, const uint32_t *public_places) {
    put_number(self, graph->count);
    for (const numbered_node *part = graph->nodes; part < graph->nodes + graph->count; part++) {
        unsigned operands = node_operand_count(part->kind);
        put_number(self, part->kind);
        for (unsigned i = 0; i < operands; i++)
            put_number(self, i ? part->b : part->a);
        if (operands == 0 || part->kind == NODE_POW)
            put_number(self, part->kind == NODE_PUBLIC ? public_places[part->number] : part->number);
    }
}

static void put_places(key_writer *self, const uint32_t *places, size_t count) {
    put_number(self, count);
    for (size_t i = 0; i < count; i++)
        put_number(self, places[i]);
}

static void put_lookups(key_writer *self, const lookup_list *list, const uint32_t *outputs) {
    put_number(self, list->count);
    for (size_t i = 0; i < list->count; i++) {
        const air_lookup *lookup = &list->items[i];
        put_number(self, lookup->bus);
        put_places(self, outputs + lookup->first_output, lookup->value_count);
        put_number(self, outputs[lookup->first_output + lookup->value_count]);
        put_number(self, (lookup->has_max_count ? KEY_HAS_MAX_COUNT : 0) |
                             (lookup->has_free_count ? KEY_HAS_FREE_COUNT : 0));
        if (lookup->has_max_count)
            put_number(self, lookup->max_count);
    }
}

/* The roots are the sums, the constraints, and the lookups' outputs. */
static cubesum_status number_claims(numbering *graph, arena *memory, const constraint_system *system,
                                    const air_table *air, cubesum_error *error) {
    cubesum_expr *roots;
    size_t count = 0;
    ARENA_TRY(roots, memory, air->sum_count + air->declared.constraints + air->lookups.output_count, error);
    for (size_t i = 0; i < air->sum_count; i++)
        roots[count++] = system->sums[air->first_sum + i].of;
    for (size_t i = 0; i < air->declared.constraints; i++)
        roots[count++] = air->constraints[i];
    for (size_t i = 0; i < air->lookups.output_count; i++)
        roots[count++] = air->lookups.outputs[i];
    return numbering_make(graph, memory, air->builder, roots, count, error);
}

static cubesum_status put_table(key_writer *self, const instance *claimed, const instance_table *table,
                                const uint32_t *public_places, cubesum_error *error) {
    const air_table *air = table->air;
    SCOPED(arena_free) arena scratch = {0};
    numbering graph;
    CUBESUM_TRY(number_claims(&graph, &scratch, claimed->system, air, error));

    put_text(self, air->name);
    put_number(self, air->next);
    put_heights(self, claimed, table);
    put_number(self, air->declared.columns);
    for (uint32_t i = 0; i < air->declared.columns; i++)
        put_number(self, (air->types[i] == CUBESUM_EXT ? KEY_COLUMN_IS_EXT : 0) |
                             (air->is_witness[i] ? KEY_COLUMN_IS_WITNESS : 0));
    put_periodic_columns(self, air->builder);
    put_nodes(self, &graph, public_places);
    put_number(self, air->sum_count);
    for (size_t i = 0; i < air->sum_count; i++) {
        const sum_values *sum = &claimed->sums[air->first_sum + i];
        put_number(self, graph.roots[i]);
        put_optional_values(self, claimed->system->field, sum->eq, table->variables);
        put_optional_values(self, claimed->system->field, sum->equals, 1);
    }
    put_places(self, graph.roots + air->sum_count, air->declared.constraints);
    put_lookups(self, &air->lookups, graph.roots + air->sum_count + air->declared.constraints);
    return CUBESUM_OK;
}

static void put_height_bounds(key_writer *self, const constraint_system *system) {
    put_number(self, system->height_bound_count);
    for (size_t i = 0; i < system->height_bound_count; i++) {
        const cubesum_height_bound *bound = &system->height_bounds[i];
        for (size_t table = 0; table < system_named_tables(system); table++)
            put_number(self, table < bound->weight_count ? bound->weights[table] : 0);
        put_number(self, bound->below);
    }
}

cubesum_status key_write_system(key_writer *self, const instance *claimed, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    uint32_t *public_places;
    CUBESUM_TRY(count_bounds_check_system(system, error));
    ARENA_TRY(public_places, self->memory, system->public_count, error);

    const uint64_t settings[] = {KEY_VERSION,
                                 system->field->id,
                                 system->order,
                                 system->hash,
                                 system->slabs,
                                 system->lookup_pow_bits,
                                 system->names_skip ? 1 + system->skip : 0};
    put_bytes(self, KEY_MAGIC, sizeof KEY_MAGIC);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        put_number(self, settings[i]);
    put_number(self, system->public_count);
    for (uint32_t i = 0; i < system->public_count; i++) {
        public_places[system->sorted_publics[i]] = i;
        put_text(self, system_public_name(system, system->sorted_publics[i]));
    }
    put_number(self, system->bus_count);
    for (size_t i = 0; i < system->bus_count; i++)
        put_text(self, system->buses[i].name);
    put_number(self, system->table_count);
    for (size_t i = 0; i < system->table_count; i++)
        CUBESUM_TRY(put_table(self, claimed, &claimed->tables[i], public_places, error));
    put_height_bounds(self, system);
    return self->memory->is_exhausted ? OUT_OF_MEMORY(error) : CUBESUM_OK;
}

cubesum_status key_write_whole(key_writer *self, keyed_instance *keyed, const key_writer *system_part,
                               cubesum_error *error) {
    const constraint_system *system = keyed->instance->system;
    put_bytes(self, system_part->bytes, system_part->count);
    put_bytes(self, &keyed->fixed.root, sizeof keyed->fixed.root);
    for (const air_table *table = system->tables; table < system->tables + system->table_count; table++)
        for (size_t i = 0; i < table->lookups.count; i++)
            for (unsigned sign = 0; count_has_totals(&table->lookups.items[i]) && sign < 2; sign++)
                put_number(self, keyed->fixed.totals[table->lookups.first + i].by_sign[sign]);
    return self->memory->is_exhausted ? OUT_OF_MEMORY(error)
                                      : key_digest(&keyed->key_digest, self->bytes, self->count, error);
}
