/* One table of a statement file: its data, lets, sums and constraints. */
#include "statement_file.h"

#include <inttypes.h>

static unsigned variables_for(uint64_t height) {
    unsigned variables = 0;
    while (variables < 64 && (uint64_t)1 << variables < height)
        variables++;
    return variables;
}

static cubesum_status open_sources(statement_file *self, file_table *table, const json_t *entries,
                                   const place *where, cubesum_error *error) {
    CUBESUM_TRY(json_expect(entries, JSON_ARRAY, where, error));
    if (json_array_size(entries) == 0)
        return BAD_AT(where, error, "must hold at least one source");
    if (!(table->column_names = json_array()))
        return NO_MEMORY(error);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        size_t index = self->data.source_count++;
        data_source *source = &self->readers[index];
        const place *item = AT_INDEX(where, i);
        CUBESUM_TRY(source_open(source, self->field, json_array_get(entries, i), self->path, item, error));
        if (i > 0 && source->height != table->height)
            return BAD_AT(item, error, "%s has %" PRIu64 " rows, and the sources before it have %" PRIu64,
                          source->file.path ? source->file.path : "it", source->height, table->height);
        if (json_array_extend(table->column_names, source->names) != 0)
            return NO_MEMORY(error);
        if (json_array_size(table->column_names) > CUBESUM_MAX_COLUMNS)
            return at_place(item, TOO_MANY_COLUMNS(error), error);
        table->height = source->height;
        self->sources[index] = source->columns;
    }
    table->source_count = json_array_size(entries);
    table->variables = variables_for(table->height);
    return CUBESUM_OK;
}

static cubesum_status check_builder(const cubesum_builder *builder, const place *where,
                                    cubesum_error *error) {
    return at_place(where, cubesum_builder_status(builder, error), error);
}

static cubesum_status declare_sources(cubesum_builder *builder, const data_source *sources, size_t count,
                                      const place *where, cubesum_error *error) {
    for (size_t i = 0; i < count; i++) {
        for (size_t column = 0; column < source_width(&sources[i]); column++)
            cubesum_expr_column(builder, json_string_value(json_array_get(sources[i].names, column)),
                                sources[i].columns.type);
        CUBESUM_TRY(check_builder(builder,
                                  sources[i].is_named_by_header
                                      ? AT_KEY(AT_FILE(sources[i].file.path), "header")
                                      : AT_KEY(AT_INDEX(where, i), "columns"),
                                  error));
    }
    return CUBESUM_OK;
}

cubesum_status read_expression(cubesum_builder *builder, cubesum_expr *expression, const json_t *text,
                               const place *where, cubesum_error *error) {
    CUBESUM_TRY(json_expect(text, JSON_STRING, where, error));
    *expression = cubesum_expr_parse(builder, json_string_value(text));
    return check_builder(builder, where, error);
}

/* All are declared before any is parsed, as they may come in any order. */
static cubesum_status read_lets(cubesum_builder *builder, json_t *lets, const place *where,
                                cubesum_error *error) {
    if (!lets)
        return CUBESUM_OK;
    CUBESUM_TRY(json_expect(lets, JSON_OBJECT, where, error));
    for (void *let = json_object_iter(lets); let; let = json_object_iter_next(lets, let))
        cubesum_expr_let(builder, json_object_iter_key(let));
    CUBESUM_TRY(check_builder(builder, where, error));
    for (void *let = json_object_iter(lets); let; let = json_object_iter_next(lets, let)) {
        const char *name = json_object_iter_key(let);
        cubesum_expr value;
        CUBESUM_TRY(
            read_expression(builder, &value, json_object_iter_value(let), AT_KEY(where, name), error));
        cubesum_expr_define(builder, cubesum_expr_parse(builder, name), value);
    }
    return check_builder(builder, where, error);
}

/* Repeats the point to fill `point`, for a forced height. The table's height has been checked. */
static cubesum_status read_point(const statement_file *self, cubesum_value point[CUBESUM_MAX_VARIABLES],
                                 const file_table *table, const json_t *given, const place *where,
                                 cubesum_error *error) {
    CUBESUM_TRY(json_expect(given, JSON_ARRAY, where, error));
    size_t count = json_array_size(given);
    if (count != table->variables || count > CUBESUM_MAX_VARIABLES)
        return BAD_AT(where, error, "has %zu coordinates, and a table of %" PRIu64 " rows has %u variables",
                      count, table->height, table->variables);
    CUBESUM_TRY(json_read_values(self->field, point, count, given, where, error));
    for (size_t i = count; count > 0 && i < CUBESUM_MAX_VARIABLES; i++)
        point[i] = point[i - count];
    return CUBESUM_OK;
}

static cubesum_status read_sum(statement_file *self, const file_table *table, cubesum_builder *builder,
                               json_t *entry, const place *where, cubesum_error *error) {
    cubesum_sum_spec sum = {.size = sizeof sum};
    cubesum_value point[CUBESUM_MAX_VARIABLES] = {0}, claimed;
    CUBESUM_TRY(json_expect_keys(entry, CHOICES("of", "eq", "equals"), where, error));
    const json_t *eq = json_object_get(entry, "eq"), *equals = json_object_get(entry, "equals");
    CUBESUM_TRY(read_expression(builder, &sum.of, json_object_get(entry, "of"), AT_KEY(where, "of"), error));
    if (eq)
        CUBESUM_TRY(read_point(self, point, table, eq, AT_KEY(where, "eq"), error));
    if (equals)
        CUBESUM_TRY(
            json_read_value(self->field, &claimed, CUBESUM_EXT, equals, AT_KEY(where, "equals"), error));
    sum.eq = eq ? point : NULL;
    sum.equals = equals && !self->forced_height ? &claimed : NULL;
    return at_place(where, cubesum_statement_add_sum(self->statement, &sum, error), error);
}

static cubesum_status read_constraints(statement_file *self, file_table *table, cubesum_builder *builder,
                                       const json_t *texts, const place *where, cubesum_error *error) {
    if (texts)
        CUBESUM_TRY(json_expect(texts, JSON_ARRAY, where, error));
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const place *item = AT_INDEX(where, i);
        cubesum_expr constraint;
        CUBESUM_TRY(read_expression(builder, &constraint, json_array_get(texts, i), item, error));
        CUBESUM_TRY(at_place(item, cubesum_statement_add_zero(self->statement, constraint, error), error));
    }
    table->constraint_count = json_array_size(texts);
    self->constraint_count += table->constraint_count;
    return CUBESUM_OK;
}

cubesum_status read_table(statement_file *self, file_table *table, json_t *entry, const place *where,
                          cubesum_error *error) {
    CUBESUM_TRY(json_expect_keys(entry, CHOICES("name", "data", "let", "sums", "zero", "lookups", "next"),
                                 where, error));
    const json_t *name = json_object_get(entry, "name"), *data = json_object_get(entry, "data");
    const json_t *sums = json_object_get(entry, "sums");
    const data_source *sources = self->readers + self->data.source_count;
    unsigned next;
    CUBESUM_TRY(json_expect(name, JSON_STRING, AT_KEY(where, "name"), error));
    CUBESUM_TRY(json_read_choice(&next, entry, "next", CHOICES("wrap", "repeat"), where, error));
    CUBESUM_TRY(open_sources(self, table, data, AT_KEY(where, "data"), error));
    table->name = json_string_value(name);
    cubesum_table_spec spec = {.size = sizeof spec,
                               .name = table->name,
                               .height = self->forced_height ? self->forced_height : table->height,
                               .next = (cubesum_next)next};
    cubesum_builder *builder;
    CUBESUM_TRY(at_place(where, cubesum_statement_add_table(self->statement, &builder, &spec, error), error));
    CUBESUM_TRY(declare_sources(builder, sources, json_array_size(data), AT_KEY(where, "data"), error));
    CUBESUM_TRY(read_lets(builder, json_object_get(entry, "let"), AT_KEY(where, "let"), error));
    if (sums)
        CUBESUM_TRY(json_expect(sums, JSON_ARRAY, AT_KEY(where, "sums"), error));
    table->sum_count = json_array_size(sums);
    for (size_t i = 0; i < table->sum_count; i++)
        CUBESUM_TRY(read_sum(self, table, builder, json_array_get(sums, i),
                             AT_INDEX(AT_KEY(where, "sums"), i), error));
    CUBESUM_TRY(
        read_constraints(self, table, builder, json_object_get(entry, "zero"), AT_KEY(where, "zero"), error));
    return read_lookups(self, table, builder, json_object_get(entry, "lookups"), AT_KEY(where, "lookups"),
                        error);
}
