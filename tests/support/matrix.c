#include "matrix.h"

#include <stdlib.h>

matrix matrix_create(cubesum_field field, uint64_t height, size_t columns, cubesum_type type) {
    cubesum_origin in_place = is_on_gpu() ? CUBESUM_DEVICE : CUBESUM_HOST;
    const cubesum_origin origins[] = {in_place, in_place, CUBESUM_HOST, CUBESUM_CALLBACK};
    matrix self = {field, height, zeroed(height * columns, sizeof(cubesum_value)),
                   .layout = {.size = sizeof self.layout, .type = type, .columns = columns}};
    self.layout.origin = origins[random_below(COUNT_OF(origins))];
    self.layout.form = random_below(2) ? internal_form(field) : CUBESUM_CANONICAL;
    if (random_below(2)) {
        self.offset = 4 * random_below(4);
        self.gap = 4 * random_below(3);
        self.is_row_major = random_below(2);
    }
    for (uint64_t i = 0; i < height * columns; i++)
        self.values[i] = random_value(field, type);
    return self;
}

static void store_cell(const matrix *self, char *at, size_t index, uint64_t row) {
    cubesum_value value = *matrix_at(self, index, row);
    const cubesum_field_info *info = cubesum_field_describe(self->field);
    store_value(self->field, at, value, self->layout.type, self->layout.form);
    if (value.coefficients[0] >= info->modulus)
        memcpy(at, value.coefficients, info->word_bytes);
}

static cubesum_status fill(void *user, void *out, size_t column_stride, uint64_t first_row, uint64_t rows,
                           cubesum_error *error) {
    (void)error;
    const matrix *self = user;
    size_t bytes = stored_bytes(self->field, self->layout.type);
    for (size_t index = 0; index < self->layout.columns; index++)
        for (uint64_t i = 0; i < rows; i++)
            store_cell(self, (char *)out + index * column_stride + i * bytes, index, first_row + i);
    return CUBESUM_OK;
}

held_matrix matrix_hold(const matrix *self, const cubesum_context *context, cubesum_order order) {
    held_matrix held = {.source = self->layout};
    cubesum_source *source = &held.source;
    cubesum_rows rows;
    if (source->origin == CUBESUM_CALLBACK) {
        source->fill = fill;
        source->user = (void *)self;
        return held;
    }
    if (cubesum_context_rows(context, &rows, order, self->height, NULL) != CUBESUM_OK || rows.count == 0)
        return held;
    size_t cell = stored_bytes(self->field, source->type) + self->gap;
    size_t bytes = self->offset + rows.count * source->columns * cell - self->gap;
    source->row_stride = self->is_row_major ? source->columns * cell : cell;
    source->column_stride = self->is_row_major ? cell : rows.count * cell;
    held.host = poisoned(bytes);
    for (size_t index = 0; index < source->columns; index++)
        for (uint64_t i = 0; i < rows.count; i++)
            store_cell(self,
                       held.host + self->offset + index * source->column_stride + i * source->row_stride,
                       index, table_row(rows, i));
    if (source->origin == CUBESUM_DEVICE)
        held.device = device_copy(held.host, bytes);
    source->data = (held.device ? held.device : held.host) + self->offset;
    return held;
}

void matrix_release(held_matrix *held) {
    free(held->host);
    if (held->device)
        device_free(held->device);
}
