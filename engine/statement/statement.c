#include "statement.h"

#include "engine/base/arguments.h"
#include "soundness.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_POW_BITS = 30 };

cubesum_status cubesum_statement_create(cubesum_statement **statement, cubesum_field field,
                                        cubesum_order order, cubesum_error *error) {
    REQUIRE(statement, error);
    *statement = NULL;
    CUBESUM_TRY(argument_order(order, error));
    cubesum_builder *public_names;
    CUBESUM_TRY(cubesum_builder_create(&public_names, field, error));
    *statement = malloc(sizeof **statement);
    if (!*statement) {
        cubesum_builder_destroy(public_names);
        return OUT_OF_MEMORY(error);
    }
    **statement = (cubesum_statement){.system = {public_names->field, order, public_names,
                                                 .lookup_pow_bits = CUBESUM_DEFAULT_POW_BITS,
                                                 .slabs = CUBESUM_DEFAULT_SLABS},
                                      .instance.system = &(*statement)->system,
                                      .min_bits = CUBESUM_DEFAULT_MIN_BITS};
    return CUBESUM_OK;
}

void statement_forget_programs(cubesum_statement *statement) {
    for (size_t i = 0; i < statement->system.table_count; i++) {
        air_table *table = &statement->system.tables[i];
        lookup_list *list = &table->lookups;
        cubesum_program **programs[] = {&table->zerocheck, &list->program, &list->counts, &list->atoms,
                                        &list->computed_atoms};
        for (size_t k = 0; k < sizeof programs / sizeof *programs; k++) {
            cubesum_program_destroy(*programs[k]);
            *programs[k] = NULL;
        }
        count_bounds_remove(table);
    }
}

void cubesum_statement_destroy(cubesum_statement *statement) {
    if (!statement)
        return;
    statement_forget_programs(statement);
    for (size_t i = 0; i < statement->system.sum_count; i++)
        cubesum_program_destroy(statement->system.sums[i].program);
    for (size_t i = 0; i < statement->system.table_count; i++)
        cubesum_builder_destroy(statement->system.tables[i].builder);
    cubesum_builder_destroy(statement->system.public_names);
    arena_free(&statement->memory);
    free(statement);
}

cubesum_status statement_check_open(const cubesum_statement *statement, cubesum_error *error) {
    REQUIRE(statement, error);
    return statement->is_finished ? INVALID(error, "the statement is finished") : CUBESUM_OK;
}

cubesum_status statement_check_finished(const cubesum_statement *statement, cubesum_error *error) {
    REQUIRE(statement, error);
    return statement->is_finished ? CUBESUM_OK : INVALID(error, "the statement is not finished");
}

cubesum_status statement_check_sound(const cubesum_statement *statement, cubesum_error *error) {
    CUBESUM_TRY(statement_check_finished(statement, error));
    return soundness_check(&statement->instance, NULL, statement->min_bits, error);
}

cubesum_status cubesum_statement_soundness(const cubesum_statement *statement, double *bits,
                                           cubesum_error *error) {
    REQUIRE(bits, error);
    CUBESUM_TRY(statement_check_finished(statement, error));
    SCOPED(arena_free) arena memory = {0};
    lane_layout commitments[COMMITMENTS];
    bool is_committed = statement->system.has_witness;
    if (is_committed)
        CUBESUM_TRY(committed_lay_out(commitments, &memory, &statement->instance, error));
    *bits = soundness_bits(&statement->instance, is_committed ? commitments : NULL);
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_set_min_bits(cubesum_statement *statement, unsigned bits,
                                              cubesum_error *error) {
    REQUIRE(statement, error);
    statement->min_bits = bits;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_set_skip(cubesum_statement *statement, unsigned skip, cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    CUBESUM_TRY(argument_skip(skip, error));
    statement->system.skip = skip;
    statement->system.names_skip = true;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_set_lookup_pow_bits(cubesum_statement *statement, unsigned bits,
                                                     cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    if (bits > MAX_POW_BITS)
        return INVALID(error, "a proof of work has at most %d bits", MAX_POW_BITS);
    statement->system.lookup_pow_bits = bits;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_set_hash(cubesum_statement *statement, cubesum_hash hash,
                                          cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    CUBESUM_TRY(argument_hash(hash, error));
    statement->system.hash = hash;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_set_slabs(cubesum_statement *statement, unsigned slabs,
                                           cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    CUBESUM_TRY(argument_slabs(slabs, error));
    statement->system.slabs = slabs;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_add_public(cubesum_statement *statement, const char *name,
                                            const cubesum_value *value, cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    if (statement->system.table_count > 0)
        return INVALID(error, "publics come before the first table");
    if (statement->system.public_count == MAX_PUBLICS)
        return INVALID(error, "a statement has at most %d publics", MAX_PUBLICS);
    CUBESUM_TRY(argument_values(statement->system.field, NULL, value, 1, "value", error));
    if (!ARENA_GROW(&statement->memory, statement->instance.publics, statement->system.public_count))
        return OUT_OF_MEMORY(error);
    cubesum_expr_public(statement->system.public_names, name);
    CUBESUM_TRY(cubesum_builder_status(statement->system.public_names, error));
    statement->instance.publics[statement->system.public_count++] = *value;
    return CUBESUM_OK;
}

cubesum_status statement_check_columns(const cubesum_statement *statement, cubesum_error *error) {
    size_t columns = 0;
    for (size_t i = 0; i < statement->system.table_count; i++)
        columns += statement->system.tables[i].builder->column_count;
    if (columns > CUBESUM_MAX_STATEMENT_COLUMNS)
        return INVALID(error, "a statement has at most %d columns", CUBESUM_MAX_STATEMENT_COLUMNS);
    return CUBESUM_OK;
}

static cubesum_status check_rows(const cubesum_table_spec *table, cubesum_error *error) {
    CUBESUM_TRY(argument_height(max_u64(table->height, table->may_be_empty), error));
    if (table->max_rows && table->min_rows > table->max_rows)
        return INVALID(error, "min_rows is %" PRIu64 ", which is more than max_rows", table->min_rows);
    bool is_short = table->height < table->min_rows;
    if (is_short || (table->max_rows && table->height > table->max_rows))
        return INVALID(error, "the table has %" PRIu64 " rows, and its %s_rows is %" PRIu64, table->height,
                       is_short ? "min" : "max", is_short ? table->min_rows : table->max_rows);
    return CUBESUM_OK;
}

static cubesum_status check_table(const cubesum_statement *statement, const cubesum_table_spec *table,
                                  cubesum_error *error) {
    if (!table->name || !table->name[0] || strlen(table->name) > MAX_NAME_BYTES)
        return INVALID(error, "a table needs a name, of at most %d bytes", MAX_NAME_BYTES);
    for (size_t i = 0; i < statement->system.table_count; i++)
        if (strcmp(statement->system.tables[i].name, table->name) == 0)
            return INVALID(error, "two tables are named \"%s\"", table->name);
    CUBESUM_TRY(argument_next(table->next, error));
    return check_rows(table, error);
}

static cubesum_status check_weight_count(size_t bounds, size_t tables, cubesum_error *error) {
    if (bounds > MAX_HEIGHT_BOUNDS)
        return INVALID(error, "a statement has at most %d height bounds", MAX_HEIGHT_BOUNDS);
    if (bounds * tables > MAX_HEIGHT_WEIGHTS)
        return INVALID(error, "a statement's tables times its height bounds are at most %d",
                       MAX_HEIGHT_WEIGHTS);
    return CUBESUM_OK;
}

static cubesum_status check_space(const cubesum_statement *statement, cubesum_error *error) {
    const constraint_system *system = &statement->system;
    if (system_named_tables(system) < system->table_count)
        return INVALID(error, "the public lookups come last, and are begun once");
    if (system->table_count == MAX_TABLES)
        return INVALID(error, "a statement has at most %d tables", MAX_TABLES);
    if ((system->table_count + 1) * system->public_count > MAX_DECLARED_PUBLICS)
        return INVALID(error, "a statement's tables times its publics are at most %d", MAX_DECLARED_PUBLICS);
    CUBESUM_TRY(check_weight_count(system->height_bound_count, system->table_count + 1, error));
    return statement_check_columns(statement, error);
}

static cubesum_status append_table(cubesum_statement *statement, cubesum_builder **builder,
                                   const cubesum_table_spec *spec, cubesum_error *error) {
    CUBESUM_TRY(check_space(statement, error));
    const char *name = arena_copy_text(&statement->memory, spec->name);
    if (!ARENA_GROW(&statement->memory, statement->system.tables, statement->system.table_count) ||
        !ARENA_GROW(&statement->memory, statement->instance.tables, statement->system.table_count))
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(cubesum_builder_create(builder, statement->system.field->id, error));
    statement->instance.tables[statement->system.table_count] = (instance_table){.height = spec->height};
    statement->system.tables[statement->system.table_count++] =
        (air_table){name,
                    spec->next,
                    *builder,
                    statement->system.sum_count,
                    .lookups.first = statement->system.lookup_count,
                    .min_rows = max_u64(spec->min_rows, !spec->may_be_empty),
                    .max_rows = min_u64(spec->max_rows ? spec->max_rows : UINT64_MAX,
                                        power_of_two(CUBESUM_MAX_VARIABLES))};
    for (size_t i = 0; i < statement->system.public_count; i++)
        cubesum_expr_public(*builder, system_public_name(&statement->system, i));
    return cubesum_builder_status(*builder, error);
}

cubesum_status cubesum_statement_add_table(cubesum_statement *statement, cubesum_builder **builder,
                                           const cubesum_table_spec *table, cubesum_error *error) {
    cubesum_table_spec spec;
    REQUIRE(builder, error);
    CUBESUM_TRY(statement_check_open(statement, error));
    CUBESUM_TRY(READ_SIZED(cubesum_table_spec, &spec, table, 0, error));
    CUBESUM_TRY(check_table(statement, &spec, error));
    return append_table(statement, builder, &spec, error);
}

cubesum_status cubesum_statement_begin_public_lookups(cubesum_statement *statement, cubesum_builder **builder,
                                                      cubesum_error *error) {
    REQUIRE(builder, error);
    CUBESUM_TRY(statement_check_open(statement, error));
    return append_table(statement, builder, &(cubesum_table_spec){.name = "", .height = 1, .max_rows = 1},
                        error);
}

cubesum_status cubesum_statement_add_height_bound(cubesum_statement *statement, const uint64_t *weights,
                                                  size_t weight_count, uint64_t below, cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    constraint_system *system = &statement->system;
    if (weight_count > 0)
        REQUIRE(weights, error);
    if (weight_count > system_named_tables(system))
        return INVALID(error, "the bound has more weights than the statement has tables: %zu and %zu",
                       weight_count, system_named_tables(system));
    CUBESUM_TRY(check_weight_count(system->height_bound_count + 1, system->table_count, error));
    const uint64_t *copy = arena_copy(&statement->memory, weights, weight_count, sizeof *weights);
    if (!ARENA_GROW(&statement->memory, system->height_bounds, system->height_bound_count))
        return OUT_OF_MEMORY(error);
    system->height_bounds[system->height_bound_count++] = (cubesum_height_bound){copy, weight_count, below};
    return CUBESUM_OK;
}

cubesum_status statement_last_table(cubesum_statement *statement, air_table **table, const char *what,
                                    cubesum_error *error) {
    CUBESUM_TRY(statement_check_open(statement, error));
    if (statement->system.table_count == 0)
        return INVALID(error, "%s needs a table", what);
    *table = &statement->system.tables[statement->system.table_count - 1];
    return cubesum_builder_status((*table)->builder, error);
}

cubesum_status statement_extend_marks(air_table *table, arena *memory, size_t end, bool is_witness,
                                      cubesum_error *error) {
    while (table->marked_count < end) {
        if (!ARENA_GROW(memory, table->is_witness, table->marked_count) ||
            !ARENA_GROW(memory, table->is_counted, table->marked_count))
            return OUT_OF_MEMORY(error);
        table->is_counted[table->marked_count] = false;
        table->is_witness[table->marked_count++] = is_witness;
    }
    return CUBESUM_OK;
}

static cubesum_status mark(cubesum_statement *statement, size_t first, size_t count, bool is_counted,
                           cubesum_error *error) {
    air_table *table;
    CUBESUM_TRY(statement_last_table(statement, &table, "a witness column", error));
    uint32_t declared = table->builder->column_count;
    if (first > declared || count > declared - first)
        return INVALID(error, "the table has declared %u columns, so not %zu from column %zu on", declared,
                       count, first);
    CUBESUM_TRY(statement_extend_marks(table, &statement->memory, first + count, false, error));
    for (size_t i = first; i < first + count; i++) {
        statement->system.has_witness = table->is_witness[i] = true;
        statement->system.has_counted_columns |= table->is_counted[i] |= is_counted;
    }
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_mark_witness(cubesum_statement *statement, size_t first, size_t count,
                                              cubesum_error *error) {
    return mark(statement, first, count, false, error);
}

cubesum_status cubesum_statement_mark_counted(cubesum_statement *statement, size_t first, size_t count,
                                              cubesum_error *error) {
    return mark(statement, first, count, true, error);
}

cubesum_status statement_copy_name(cubesum_statement *statement, const char **copy, const char *name,
                                   cubesum_error *error) {
    if (name && strlen(name) > MAX_NAME_BYTES)
        return INVALID(error, "a name has at most %d bytes", MAX_NAME_BYTES);
    *copy = name ? arena_copy_text(&statement->memory, name) : NULL;
    return *copy || !name ? CUBESUM_OK : OUT_OF_MEMORY(error);
}

cubesum_status statement_compile(cubesum_statement *statement, cubesum_program **program,
                                 cubesum_builder *builder, cubesum_expr expression, cubesum_error *error) {
    statement->revisits -= builder->revisits;
    cubesum_status status = cubesum_program_compile(builder, program, &expression, 1, error);
    statement->revisits += builder->revisits;
    if (status != CUBESUM_OK || statement->revisits <= MAX_REVISITS)
        return status;
    cubesum_program_destroy(*program);
    return INVALID(error,
                   "sums and counts may repeat at most %d names, integers and operators of earlier ones; "
                   "each computes its lets anew",
                   MAX_REVISITS);
}

/* Leaves `*copy` NULL if `values` is. */
static cubesum_status copy_optional(cubesum_statement *statement, const cubesum_value **copy,
                                    const cubesum_value *values, size_t count, const char *what,
                                    cubesum_error *error) {
    if (!values)
        return CUBESUM_OK;
    CUBESUM_TRY(argument_values(statement->system.field, NULL, values, count, what, error));
    *copy = arena_copy(&statement->memory, values, count, sizeof *values);
    return *copy ? CUBESUM_OK : OUT_OF_MEMORY(error);
}

cubesum_status cubesum_statement_add_sum(cubesum_statement *statement, const cubesum_sum_spec *sum,
                                         cubesum_error *error) {
    cubesum_sum_spec spec;
    air_table *table;
    CUBESUM_TRY(statement_last_table(statement, &table, "a sum", error));
    CUBESUM_TRY(READ_SIZED(cubesum_sum_spec, &spec, sum, 0, error));
    if (statement->system.sum_count == MAX_SUMS)
        return INVALID(error, "a statement has at most %d sums", MAX_SUMS);
    air_sum added = {.of = spec.of, .has_eq = spec.eq != NULL};
    sum_values values = {0};
    unsigned variables = variables_of(statement_last_height(statement));
    CUBESUM_TRY(copy_optional(statement, &values.eq, spec.eq, variables, "eq", error));
    CUBESUM_TRY(copy_optional(statement, &values.equals, spec.equals, 1, "equals", error));
    if (!ARENA_GROW(&statement->memory, statement->system.sums, statement->system.sum_count) ||
        !ARENA_GROW(&statement->memory, statement->instance.sums, statement->system.sum_count))
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(statement_compile(statement, &added.program, table->builder, spec.of, error));
    statement->instance.sums[statement->system.sum_count] = values;
    statement->system.sums[statement->system.sum_count++] = added;
    table->sum_count++;
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_add_named_zero(cubesum_statement *statement, cubesum_expr constraint,
                                                const char *name, cubesum_error *error) {
    air_table *table;
    CUBESUM_TRY(statement_last_table(statement, &table, "a constraint", error));
    CUBESUM_TRY(builder_check(table->builder, constraint, error));
    if (table->constraint_count == CUBESUM_MAX_COLUMNS)
        return INVALID(error, "a table has at most %d constraints", CUBESUM_MAX_COLUMNS);
    CUBESUM_TRY(statement_copy_name(statement, &name, name, error));
    return air_add_constraint(table, &statement->memory, constraint, name) ? CUBESUM_OK
                                                                           : OUT_OF_MEMORY(error);
}

cubesum_status cubesum_statement_add_zero(cubesum_statement *statement, cubesum_expr constraint,
                                          cubesum_error *error) {
    return cubesum_statement_add_named_zero(statement, constraint, NULL, error);
}
