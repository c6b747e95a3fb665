#include "statement.h"

#include "engine/arguments.h"
#include "engine/share.h"

#include <stdlib.h>

enum { MAX_TABLES = 4096, MAX_SUMS = 1 << 17, MAX_PUBLICS = 1 << 16 };

cubesum_status cubesum_statement_create(cubesum_statement **statement, cubesum_field field,
                                        cubesum_order order, cubesum_error *error) {
    REQUIRE(statement, error);
    *statement = NULL;
    CUBESUM_TRY(check_order(order, error));
    cubesum_builder *public_names;
    CUBESUM_TRY(cubesum_builder_create(&public_names, field, error));
    *statement = malloc(sizeof **statement);
    if (!*statement) {
        cubesum_builder_destroy(public_names);
        return OUT_OF_MEMORY(error);
    }
    **statement =
        (cubesum_statement){.field = public_names->field, .order = order, .public_names = public_names};
    return CUBESUM_OK;
}

void cubesum_statement_destroy(cubesum_statement *statement) {
    if (!statement)
        return;
    for (size_t i = 0; i < statement->sum_count; i++)
        cubesum_program_destroy(statement->sums[i].program);
    for (size_t i = 0; i < statement->table_count; i++)
        cubesum_builder_destroy(statement->tables[i].builder);
    cubesum_builder_destroy(statement->public_names);
    arena_free(&statement->memory);
    free(statement);
}

static cubesum_status check_open(const cubesum_statement *statement, cubesum_error *error) {
    REQUIRE(statement, error);
    return statement->is_finished ? INVALID(error, "the statement is finished") : CUBESUM_OK;
}

cubesum_status check_finished(const cubesum_statement *statement, cubesum_error *error) {
    REQUIRE(statement, error);
    return statement->is_finished ? CUBESUM_OK : INVALID(error, "the statement is not finished");
}

cubesum_status cubesum_statement_add_public(cubesum_statement *statement, const char *name,
                                            const cubesum_value *value, cubesum_error *error) {
    CUBESUM_TRY(check_open(statement, error));
    if (statement->table_count > 0)
        return INVALID(error, "publics come before the first table");
    if (statement->public_count == MAX_PUBLICS)
        return INVALID(error, "a statement has at most %d publics", MAX_PUBLICS);
    CUBESUM_TRY(read_values(statement->field, NULL, value, 1, "value", error));
    cubesum_value *publics =
        arena_grow(&statement->memory, statement->publics, statement->public_count, sizeof *publics);
    if (!publics)
        return OUT_OF_MEMORY(error);
    statement->publics = publics;
    cubesum_expr_public(statement->public_names, name);
    CUBESUM_TRY(cubesum_builder_status(statement->public_names, error));
    publics[statement->public_count++] = *value;
    return CUBESUM_OK;
}

static cubesum_status check_table(const cubesum_statement *statement, const cubesum_table_spec *table,
                                  cubesum_error *error) {
    if (statement->table_count == MAX_TABLES)
        return INVALID(error, "a statement has at most %d tables", MAX_TABLES);
    if (!table->name || !table->name[0] || strlen(table->name) > MAX_NAME_BYTES)
        return INVALID(error, "a table needs a name, of at most %d bytes", MAX_NAME_BYTES);
    for (size_t i = 0; i < statement->table_count; i++)
        if (strcmp(statement->tables[i].name, table->name) == 0)
            return INVALID(error, "two tables are named \"%s\"", table->name);
    if ((unsigned)table->next > CUBESUM_NEXT_REPEAT)
        return INVALID(error, "%d is not a rule for the next row", (int)table->next);
    return check_height(table->height, error);
}

cubesum_status cubesum_statement_add_table(cubesum_statement *statement, cubesum_builder **builder,
                                           const cubesum_table_spec *table, cubesum_error *error) {
    cubesum_table_spec spec;
    REQUIRE(builder, error);
    CUBESUM_TRY(check_open(statement, error));
    CUBESUM_TRY(READ_SIZED(cubesum_table_spec, &spec, table, 0, error));
    CUBESUM_TRY(check_table(statement, &spec, error));
    const char *name = arena_copy_text(&statement->memory, spec.name);
    statement_table *tables =
        arena_grow(&statement->memory, statement->tables, statement->table_count, sizeof *tables);
    if (!tables)
        return OUT_OF_MEMORY(error);
    statement->tables = tables;
    CUBESUM_TRY(cubesum_builder_create(builder, statement->field->id, error));
    tables[statement->table_count++] = (statement_table){.name = name,
                                                         .height = spec.height,
                                                         .variables = variables_of(spec.height),
                                                         .next = spec.next,
                                                         .builder = *builder,
                                                         .first_sum = statement->sum_count};
    for (size_t i = 0; i < statement->public_count; i++)
        cubesum_expr_public(*builder, statement->public_names->nodes[i + 1].name);
    return cubesum_builder_status(*builder, error);
}

/* Leaves `*copy` NULL if `values` is. */
static cubesum_status copy_optional(cubesum_statement *statement, const cubesum_value **copy,
                                    const cubesum_value *values, size_t count, const char *what,
                                    cubesum_error *error) {
    if (!values)
        return CUBESUM_OK;
    CUBESUM_TRY(read_values(statement->field, NULL, values, count, what, error));
    *copy = arena_copy(&statement->memory, values, count, sizeof *values);
    return *copy ? CUBESUM_OK : OUT_OF_MEMORY(error);
}

cubesum_status cubesum_statement_add_sum(cubesum_statement *statement, const cubesum_sum_spec *sum,
                                         cubesum_error *error) {
    cubesum_sum_spec spec;
    CUBESUM_TRY(check_open(statement, error));
    CUBESUM_TRY(READ_SIZED(cubesum_sum_spec, &spec, sum, 0, error));
    if (statement->table_count == 0)
        return INVALID(error, "a sum needs a table");
    if (statement->sum_count == MAX_SUMS)
        return INVALID(error, "a statement has at most %d sums", MAX_SUMS);
    statement_sum added = {.table = statement->table_count - 1, .of = spec.of};
    statement_table *table = &statement->tables[added.table];
    CUBESUM_TRY(copy_optional(statement, &added.eq, spec.eq, table->variables, "eq", error));
    CUBESUM_TRY(copy_optional(statement, &added.equals, spec.equals, 1, "equals", error));
    statement_sum *sums = arena_grow(&statement->memory, statement->sums, statement->sum_count, sizeof *sums);
    if (!sums)
        return OUT_OF_MEMORY(error);
    statement->sums = sums;
    CUBESUM_TRY(cubesum_program_compile(table->builder, &added.program, &spec.of, 1, error));
    sums[statement->sum_count++] = added;
    table->sum_count++;
    return CUBESUM_OK;
}

/* Also the lets that no sum uses, since the digest covers them. */
static cubesum_status check_lets(cubesum_builder *builder, cubesum_error *error) {
    arena scratch = {0};
    cubesum_expr *lets = ARENA_ARRAY(&scratch, cubesum_expr, builder->node_count);
    if (!lets)
        return OUT_OF_MEMORY(error);
    size_t count = 0;
    for (cubesum_expr i = 1; i < builder->node_count; i++)
        if (builder->nodes[i].kind == NODE_LET)
            lets[count++] = i;
    node_order order;
    cubesum_status status = builder_walk(builder, &scratch, &order, lets, count, error);
    arena_free(&scratch);
    return status;
}

static cubesum_status finish_table(cubesum_statement *statement, statement_table *table,
                                   cubesum_error *error) {
    const cubesum_builder *builder = table->builder;
    CUBESUM_TRY(check_lets(table->builder, error));
    if (builder->public_count != statement->public_count)
        return INVALID(error, "a public was declared in its builder, and so has no value");
    table->types = ARENA_ARRAY(&statement->memory, cubesum_type, builder->column_count);
    if (!table->types)
        return OUT_OF_MEMORY(error);
    for (const node *part = builder->nodes; part < builder->nodes + builder->node_count; part++)
        if (part->kind == NODE_COLUMN)
            table->types[part->number] = part->type;
    table->first_column = statement->column_count;
    table->column_count = builder->column_count;
    statement->column_count += table->column_count;
    statement->round_count = (unsigned)max_u64(statement->round_count, table->variables);
    return CUBESUM_OK;
}

cubesum_status cubesum_statement_finish(cubesum_statement *statement, cubesum_error *error) {
    CUBESUM_TRY(check_open(statement, error));
    if (statement->sum_count == 0)
        return INVALID(error, "the statement claims nothing: no table has a sum");
    statement->column_count = 0;
    for (statement_table *table = statement->tables; table < statement->tables + statement->table_count;
         table++)
        TRY_AT(finish_table(statement, table, error), error, "table \"%s\"", table->name);
    for (const statement_sum *sum = statement->sums; sum < statement->sums + statement->sum_count; sum++)
        statement->round_coefficients =
            (unsigned)max_u64(statement->round_coefficients, sum->program->code.degree + (sum->eq ? 2 : 1));
    CUBESUM_TRY(statement_digest(statement, &statement->digest, error));
    statement->is_finished = true;
    return CUBESUM_OK;
}
