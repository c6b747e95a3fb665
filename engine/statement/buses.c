/* A statement's lookups, and the buses that they share. */
#include "engine/base/arguments.h"
#include "engine/base/fingerprint.h"
#include "statement.h"

static cubesum_status check_count(const cubesum_statement *statement, air_lookup *lookup,
                                  const cubesum_program *count, cubesum_error *error) {
    for (size_t i = 0; i < count->public_uses; i++)
        if (count->publics[i].index >= statement->system.public_count)
            return INVALID(error, "a public was declared in its builder, and so has no value");
    lookup->has_constant_count = count->column_uses == 0 && !count->has_selectors;
    if (!lookup->has_constant_count)
        return CUBESUM_OK;
    SCOPED(arena_free) arena scratch = {0};
    uint64_t bound;
    const element *constant = program_run(count, &scratch, statement->instance.publics, NULL);
    return constant ? derive_count_bound(&bound, count->field, lookup, *constant, error)
                    : OUT_OF_MEMORY(error);
}

static cubesum_status compile_and_check_count(cubesum_statement *statement, air_lookup *lookup,
                                              cubesum_builder *builder, cubesum_expr count,
                                              cubesum_error *error) {
    cubesum_program *program;
    TRY_AT(statement_compile(statement, &program, builder, count, error), error, "count");
    cubesum_status status = check_count(statement, lookup, program, error);
    cubesum_program_destroy(program);
    return status;
}

static cubesum_status check_lookup(const air_table *table, const cubesum_lookup_spec *spec,
                                   cubesum_error *error) {
    if (!spec->bus || !spec->bus[0] || strlen(spec->bus) > MAX_NAME_BYTES)
        return INVALID(error, "a bus needs a name, of at most %d bytes", MAX_NAME_BYTES);
    if (spec->value_count >= CUBESUM_MAX_COLUMNS - table->lookups.output_count)
        return INVALID(error, "a table's lookups have at most %d values and counts", CUBESUM_MAX_COLUMNS);
    for (size_t i = 0; i < spec->value_count; i++) {
        REQUIRE(spec->values, error);
        TRY_AT(builder_check(table->builder, spec->values[i], error), error, "value %zu", i);
    }
    return CUBESUM_OK;
}

static cubesum_status find_or_add_bus(cubesum_statement *statement, uint32_t *bus, const char *name,
                                      cubesum_error *error) {
    uint64_t print = fingerprint_bytes(0, name, strlen(name));
    for (*bus = 0; *bus < statement->system.bus_count; ++*bus)
        if (statement->system.buses[*bus].name_print == print &&
            strcmp(statement->system.buses[*bus].name, name) == 0)
            return CUBESUM_OK;
    if (statement->system.bus_count == MAX_BUSES)
        return INVALID(error, "a statement has at most %d buses", MAX_BUSES);
    const char *copy = arena_copy_text(&statement->memory, name);
    if (!ARENA_GROW(&statement->memory, statement->system.buses, statement->system.bus_count))
        return OUT_OF_MEMORY(error);
    statement->system.buses[statement->system.bus_count++] =
        (air_bus){copy, print, .first_tag = *bus, .last_tag = 1};
    return CUBESUM_OK;
}

static bool append_lookup(arena *memory, lookup_list *list, air_lookup added,
                          const cubesum_lookup_spec *spec) {
    for (size_t i = 0; i <= spec->value_count; i++) {
        if (!ARENA_GROW(memory, list->outputs, list->output_count))
            return false;
        list->outputs[list->output_count++] = i < spec->value_count ? spec->values[i] : spec->count;
    }
    if (!ARENA_GROW(memory, list->items, list->count))
        return false;
    list->items[list->count++] = added;
    return true;
}

cubesum_status cubesum_statement_add_lookup(cubesum_statement *statement, const cubesum_lookup_spec *lookup,
                                            cubesum_error *error) {
    air_table *table;
    cubesum_lookup_spec spec;
    CUBESUM_TRY(statement_last_table(statement, &table, "a lookup", error));
    CUBESUM_TRY(READ_SIZED(cubesum_lookup_spec, &spec, lookup, 0, error));
    CUBESUM_TRY(check_lookup(table, &spec, error));
    CUBESUM_TRY(
        forest_check_tree(max_u64(statement_last_height(statement), 1), table->lookups.count + 1, error));
    air_lookup added = {.first_output = (uint32_t)table->lookups.output_count,
                        .value_count = (uint32_t)spec.value_count,
                        .has_max_count = spec.max_count != NULL,
                        .has_free_count = spec.free_count,
                        .max_count = spec.max_count ? *spec.max_count : 0};
    CUBESUM_TRY(statement_copy_name(statement, &added.name, spec.name, error));
    if (!statement->only_verifies)
        CUBESUM_TRY(compile_and_check_count(statement, &added, table->builder, spec.count, error));
    CUBESUM_TRY(find_or_add_bus(statement, &added.bus, spec.bus, error));
    air_bus *bus = &statement->system.buses[added.bus];
    /* The one lookup that lists what the others use may give its own tuples any counts, which does no harm.
     */
    bool is_open = !added.has_constant_count && !spec.free_count;
    bool is_listing =
        is_open && !spec.max_count && table->builder->nodes[spec.count].kind == NODE_NEG && !bus->has_listing;
    added.needs_rows = is_open && !is_listing;
    if (!append_lookup(&statement->memory, &table->lookups, added, &spec))
        return OUT_OF_MEMORY(error);
    bus->has_listing |= is_listing;
    bus->lookup_count++;
    statement->system.lookup_count++;
    return CUBESUM_OK;
}
