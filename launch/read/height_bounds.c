#include "height_bounds.h"

typedef struct bound_reader {
    cubesum_statement *statement;
    json_t *numbers;   /* of the tables, by name */
    uint64_t *weights; /* of the current bound, one for each table */
} bound_reader;

static cubesum_status refuse_name(const bound_reader *self, const char *name, const json_node *weights,
                                  cubesum_error *error) {
    suggestion near = {.typed = name};
    FOR_EACH_KEY(known, &(json_node){.value = self->numbers})
        spelling_consider(&near, known);
    return BAD_AT(&weights->at, error, "the statement has no table \"%.200s\"%s", name, near.text);
}

static cubesum_status read_weights(bound_reader *self, const json_node *weights, cubesum_error *error) {
    CUBESUM_TRY(json_expect(weights, JSON_OBJECT, error));
    memset(self->weights, 0, json_object_size(self->numbers) * sizeof *self->weights);
    FOR_EACH_KEY(name, weights) {
        const json_t *number = json_object_get(self->numbers, name);
        if (!number)
            return refuse_name(self, name, weights, error);
        CUBESUM_TRY(
            json_read_count(&self->weights[json_integer_value(number)], MEMBER(weights, name), error));
    }
    return CUBESUM_OK;
}

static cubesum_status read_bound(bound_reader *self, const json_node *entry, cubesum_error *error) {
    uint64_t below;
    CUBESUM_TRY(json_expect_keys(entry, CHOICES("weights", "below"), error));
    CUBESUM_TRY(read_weights(self, MEMBER(entry, "weights"), error));
    CUBESUM_TRY(json_read_count(&below, MEMBER(entry, "below"), error));
    if (!self->statement)
        return CUBESUM_OK;
    cubesum_status status = cubesum_statement_add_height_bound(self->statement, self->weights,
                                                               json_object_size(self->numbers), below, error);
    return at_place(&entry->at, status, error);
}

cubesum_status height_bounds_read(cubesum_statement *statement, const file_table *tables, size_t table_count,
                                  const json_node *bounds, cubesum_error *error) {
    CUBESUM_TRY(json_allow(bounds, JSON_ARRAY, error));
    bound_reader self = {statement, json_object(), MEMORY_ARRAY(uint64_t, table_count)};
    for (size_t i = 0; i < table_count; i++)
        json_object_set_new_nocheck(self.numbers, tables[i].name, json_integer((json_int_t)i));
    cubesum_status status = CUBESUM_OK;
    for (size_t i = 0; status == CUBESUM_OK && i < json_length(bounds); i++)
        status = read_bound(&self, ITEM(bounds, i), error);
    json_decref(self.numbers);
    free(self.weights);
    return status;
}
