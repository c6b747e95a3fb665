#include "sink.h"

#include <stdlib.h>

sink_layout random_sink_layout(cubesum_field field) {
    sink_layout layout = {is_on_gpu() && random_below(4) ? CUBESUM_DEVICE : CUBESUM_HOST,
                          .form = random_below(2) ? internal_form(field) : CUBESUM_CANONICAL};
    if (random_below(3) == 0) {
        layout.offset = 4 * random_below(4);
        layout.gap = 4 * random_below(3);
        layout.is_row_major = random_below(2);
    }
    return layout;
}

sink sink_open(sink_layout layout, cubesum_field field, cubesum_type type, size_t columns, uint64_t rows) {
    size_t cell = stored_bytes(field, type) + layout.gap;
    sink self = {field,
                 type,
                 columns,
                 rows,
                 {sizeof self.target, layout.origin, layout.form, NULL,
                  layout.is_row_major ? columns * cell : cell, layout.is_row_major ? cell : rows * cell},
                 .offset = layout.offset};
    if (rows * columns == 0)
        return self;
    self.bytes = layout.offset + rows * columns * cell - layout.gap;
    self.host = poisoned(self.bytes);
    self.device = layout.origin == CUBESUM_DEVICE ? device_copy(self.host, self.bytes) : NULL;
    self.target.data = (self.device ? self.device : self.host) + layout.offset;
    return self;
}

static cubesum_status compare(const sink *self, const cubesum_value *expected, uint64_t pitch,
                              cubesum_rows rows, cubesum_error *error) {
    char *wanted = poisoned(self->bytes);
    for (size_t index = 0; index < self->columns; index++)
        for (uint64_t i = 0; i < self->rows; i++)
            store_value(self->field,
                        wanted + self->offset + index * self->target.column_stride +
                            i * self->target.row_stride,
                        expected[index * pitch + table_row(rows, i)], self->type, self->target.form);
    if (self->device)
        device_read(self->host, self->device, self->bytes);
    size_t same = 0;
    while (same < self->bytes && wanted[same] == self->host[same])
        same++;
    free(wanted);
    if (same < self->bytes)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "byte %zu of %zu differs, in %zu columns of %zu rows",
                            same, self->bytes, self->columns, (size_t)self->rows);
    return CUBESUM_OK;
}

cubesum_status sink_close(sink *self, cubesum_status status, const cubesum_value *expected, uint64_t pitch,
                          cubesum_rows rows, cubesum_error *error) {
    if (status == CUBESUM_OK && self->host)
        status = compare(self, expected, pitch, rows, error);
    free(self->host);
    if (self->device)
        device_free(self->device);
    return status;
}
