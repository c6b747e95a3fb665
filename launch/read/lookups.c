/* The lookups of one table of a statement file. */
#include "statement_file.h"

#include <stdlib.h>

static cubesum_status read_tuple(cubesum_builder *builder, cubesum_expr *values, const json_t *texts,
                                 const place *where, cubesum_error *error) {
    for (size_t i = 0; i < json_array_size(texts); i++)
        CUBESUM_TRY(
            read_expression(builder, &values[i], json_array_get(texts, i), AT_INDEX(where, i), error));
    return CUBESUM_OK;
}

static cubesum_status read_lookup(statement_file *self, cubesum_builder *builder, json_t *entry,
                                  const place *where, cubesum_error *error) {
    CUBESUM_TRY(
        json_expect_keys(entry, CHOICES("bus", "values", "count", "max_count", "free_count"), where, error));
    const json_t *bus = json_object_get(entry, "bus"), *texts = json_object_get(entry, "values");
    const json_t *count = json_object_get(entry, "count"), *bound = json_object_get(entry, "max_count");
    CUBESUM_TRY(json_expect(bus, JSON_STRING, AT_KEY(where, "bus"), error));
    CUBESUM_TRY(json_expect(texts, JSON_ARRAY, AT_KEY(where, "values"), error));
    CUBESUM_TRY(json_expect_flag(entry, "free_count", where, error));
    uint64_t max_count;
    cubesum_lookup_spec spec = {.size = sizeof spec,
                                .bus = json_string_value(bus),
                                .value_count = json_array_size(texts),
                                .max_count = bound ? &max_count : NULL,
                                .free_count = json_is_true(json_object_get(entry, "free_count"))};
    if (bound)
        CUBESUM_TRY(json_read_count(&max_count, bound, AT_KEY(where, "max_count"), error));
    if (count)
        CUBESUM_TRY(read_expression(builder, &spec.count, count, AT_KEY(where, "count"), error));
    else
        spec.count = cubesum_expr_constant(builder, 1);
    cubesum_expr *values = calloc(spec.value_count + 1, sizeof *values);
    spec.values = values;
    cubesum_status status =
        values ? read_tuple(builder, values, texts, AT_KEY(where, "values"), error) : NO_MEMORY(error);
    if (status == CUBESUM_OK)
        status = at_place(where, cubesum_statement_add_lookup(self->statement, &spec, error), error);
    free(values);
    return status;
}

cubesum_status read_lookups(statement_file *self, file_table *table, cubesum_builder *builder,
                            const json_t *entries, const place *where, cubesum_error *error) {
    if (entries)
        CUBESUM_TRY(json_expect(entries, JSON_ARRAY, where, error));
    for (size_t i = 0; i < json_array_size(entries); i++)
        CUBESUM_TRY(read_lookup(self, builder, json_array_get(entries, i), AT_INDEX(where, i), error));
    table->lookup_count = json_array_size(entries);
    self->lookup_count += table->lookup_count;
    return CUBESUM_OK;
}
