#include "table.h"

#include <inttypes.h>

static const char *column_name(const data_source *source, size_t index) {
    return json_string_value(json_array_get(source->names, index));
}

static cubesum_status declare_periodic(const table_reader *self, const data_source *source,
                                       const place *where, cubesum_error *error) {
    const uint64_t *cells = (const uint64_t *)source->file.bytes;
    uint64_t *values = MEMORY_ARRAY(uint64_t, source->period);
    for (size_t index = 0; index < source_width(source); index++) {
        for (size_t row = 0; row < source->period; row++)
            values[row] = cells[row * source_width(source) + index];
        cubesum_expr_periodic(self->builder, column_name(source, index), values, source->period);
    }
    free(values);
    return at_place(where, cubesum_builder_status(self->builder, error), error);
}

/* `first` is the number of the source's first column. */
static cubesum_status declare_columns(const table_reader *self, const data_source *source, size_t first,
                                      const place *where, cubesum_error *error) {
    for (size_t index = 0; index < source_width(source); index++)
        cubesum_expr_column(self->builder, column_name(source, index), source->columns.type);
    const place *names =
        source->is_named_by_header ? AT_KEY(AT_FILE(source->file.path), "header") : AT_KEY(where, "columns");
    CUBESUM_TRY(at_place(names, cubesum_builder_status(self->builder, error), error));
    if (!source->is_witness)
        return CUBESUM_OK;
    cubesum_status status =
        (source->kind == COUNTS ? cubesum_statement_mark_counted : cubesum_statement_mark_witness)(
            self->statement, first, source_width(source), error);
    return at_place(where, status, error);
}

cubesum_status table_declare_columns(const table_reader *self, const data_source *sources, const place *data,
                                     cubesum_error *error) {
    for (size_t i = 0, first = 0; i < self->table->source_count; i++) {
        bool is_periodic = sources[i].kind == PERIODIC;
        CUBESUM_TRY(is_periodic ? declare_periodic(self, &sources[i], AT_INDEX(data, i), error)
                                : declare_columns(self, &sources[i], first, AT_INDEX(data, i), error));
        first += is_periodic ? 0 : source_width(&sources[i]);
    }
    return CUBESUM_OK;
}

static cubesum_status read_expression(cubesum_builder *builder, cubesum_expr *expression,
                                      const json_node *text, cubesum_error *error) {
    CUBESUM_TRY(json_expect(text, JSON_STRING, error));
    *expression = cubesum_expr_parse(builder, json_string_value(text->value));
    return at_place(&text->at, cubesum_builder_status(builder, error), error);
}

/* All are declared before any is parsed, as they may come in any order. */
static cubesum_status read_lets(cubesum_builder *builder, const json_node *lets, cubesum_error *error) {
    CUBESUM_TRY(json_allow(lets, JSON_OBJECT, error));
    FOR_EACH_KEY(name, lets)
        cubesum_expr_let(builder, name);
    CUBESUM_TRY(at_place(&lets->at, cubesum_builder_status(builder, error), error));
    FOR_EACH_KEY(name, lets) {
        cubesum_expr value;
        CUBESUM_TRY(read_expression(builder, &value, MEMBER(lets, name), error));
        cubesum_expr_define(builder, cubesum_expr_parse(builder, name), value);
    }
    return at_place(&lets->at, cubesum_builder_status(builder, error), error);
}

/* Repeats the point to fill `point`, for a forced height. The table's height has been checked. */
static cubesum_status read_point(const table_reader *self, cubesum_value point[CUBESUM_MAX_VARIABLES],
                                 const json_node *given, cubesum_error *error) {
    CUBESUM_TRY(json_expect(given, JSON_ARRAY, error));
    size_t count = json_length(given);
    if (count != self->table->variables || count > CUBESUM_MAX_VARIABLES)
        return BAD_AT(&given->at, error,
                      "has %zu coordinates, and a table of %" PRIu64 " rows has %u variables", count,
                      self->table->height, self->table->variables);
    CUBESUM_TRY(json_read_values(self->field, point, count, given, error));
    for (size_t i = count; count > 0 && i < CUBESUM_MAX_VARIABLES; i++)
        point[i] = point[i - count];
    return CUBESUM_OK;
}

static cubesum_status read_sum(const table_reader *self, const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(json_expect_keys(entry, CHOICES("of", "eq", "equals"), error));
    const json_node *eq = MEMBER(entry, "eq"), *equals = MEMBER(entry, "equals");
    cubesum_value point[CUBESUM_MAX_VARIABLES] = {0}, claimed;
    cubesum_sum_spec sum = {.size = sizeof sum,
                            .eq = eq->value ? point : NULL,
                            .equals = equals->value && !self->drops_equals ? &claimed : NULL};
    CUBESUM_TRY(read_expression(self->builder, &sum.of, MEMBER(entry, "of"), error));
    if (eq->value)
        CUBESUM_TRY(read_point(self, point, eq, error));
    if (equals->value)
        CUBESUM_TRY(json_read_value(self->field, &claimed, CUBESUM_EXT, equals, error));
    return at_place(&entry->at, cubesum_statement_add_sum(self->statement, &sum, error), error);
}

static cubesum_status read_constraint(const table_reader *self, const json_node *entry,
                                      cubesum_error *error) {
    const json_node *name = MEMBER(entry, "name"),
                    *text = json_is_object(entry->value) ? MEMBER(entry, "of") : entry;
    if (text != entry)
        CUBESUM_TRY(json_expect_keys(entry, CHOICES("name", "of"), error));
    CUBESUM_TRY(json_allow(name, JSON_STRING, error));
    cubesum_expr constraint;
    CUBESUM_TRY(read_expression(self->builder, &constraint, text, error));
    return at_place(
        &entry->at,
        cubesum_statement_add_named_zero(self->statement, constraint, json_string_value(name->value), error),
        error);
}

static cubesum_status read_lookup(const table_reader *self, const json_node *entry, cubesum_error *error) {
    CUBESUM_TRY(
        json_expect_keys(entry, CHOICES("bus", "values", "count", "max_count", "free_count", "name"), error));
    const json_node *name = MEMBER(entry, "name"), *bus = MEMBER(entry, "bus"),
                    *texts = MEMBER(entry, "values"), *count = MEMBER(entry, "count");
    const json_node *bound = MEMBER(entry, "max_count"), *is_free = MEMBER(entry, "free_count");
    CUBESUM_TRY(json_expect(bus, JSON_STRING, error));
    CUBESUM_TRY(json_expect(texts, JSON_ARRAY, error));
    CUBESUM_TRY(json_allow_flag(is_free, error));
    CUBESUM_TRY(json_allow(name, JSON_STRING, error));
    uint64_t max_count;
    cubesum_lookup_spec spec = {.size = sizeof spec,
                                .bus = json_string_value(bus->value),
                                .value_count = json_length(texts),
                                .max_count = bound->value ? &max_count : NULL,
                                .free_count = json_is_true(is_free->value),
                                .name = json_string_value(name->value)};
    if (bound->value)
        CUBESUM_TRY(json_read_count(&max_count, bound, error));
    if (count->value)
        CUBESUM_TRY(read_expression(self->builder, &spec.count, count, error));
    else
        spec.count = cubesum_expr_constant(self->builder, 1);
    cubesum_expr *values = MEMORY_ARRAY(cubesum_expr, spec.value_count);
    spec.values = values;
    cubesum_status status = CUBESUM_OK;
    for (size_t i = 0; status == CUBESUM_OK && i < spec.value_count; i++)
        status = read_expression(self->builder, &values[i], ITEM(texts, i), error);
    if (status == CUBESUM_OK)
        status = at_place(&entry->at, cubesum_statement_add_lookup(self->statement, &spec, error), error);
    free(values);
    return status;
}

typedef cubesum_status claim_reader(const table_reader *self, const json_node *entry, cubesum_error *error);

static cubesum_status read_list(const table_reader *self, size_t *count, claim_reader *read,
                                const json_node *list, cubesum_error *error) {
    CUBESUM_TRY(json_allow(list, JSON_ARRAY, error));
    *count = json_length(list);
    for (size_t i = 0; i < *count; i++)
        CUBESUM_TRY(read(self, ITEM(list, i), error));
    return CUBESUM_OK;
}

cubesum_status table_read_claims(const table_reader *self, const json_node *entry, cubesum_error *error) {
    file_table *table = self->table;
    CUBESUM_TRY(read_lets(self->builder, MEMBER(entry, "let"), error));
    CUBESUM_TRY(read_list(self, &table->sum_count, read_sum, MEMBER(entry, "sums"), error));
    CUBESUM_TRY(read_list(self, &table->constraint_count, read_constraint, MEMBER(entry, "zero"), error));
    return table_read_lookups(self, MEMBER(entry, "lookups"), error);
}

cubesum_status table_read_lookups(const table_reader *self, const json_node *list, cubesum_error *error) {
    return read_list(self, &self->table->lookup_count, read_lookup, list, error);
}
