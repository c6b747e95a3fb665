/* Columns of known values, which each rank gets as one source of a randomly chosen layout. */
#pragma once

#include "naive.h"

typedef struct matrix {
    cubesum_field field;
    uint64_t height;
    cubesum_value *values; /* column after column */
    cubesum_source layout;
    size_t offset, gap; /* bytes before the first value, and after each */
    bool is_row_major;
} matrix;

/* Of random values. Free them with free. */
matrix matrix_create(cubesum_field field, uint64_t height, size_t columns, cubesum_type type);

static inline cubesum_value *matrix_at(const matrix *self, size_t index, uint64_t row) {
    return &self->values[index * self->height + row];
}

/* A rank's rows. The blocks end with the last value, so that sanitizers see an overrun. */
typedef struct held_matrix {
    cubesum_source source;
    char *host, *device;
} held_matrix;

held_matrix matrix_hold(const matrix *self, const cubesum_context *context, cubesum_order order);
void matrix_release(held_matrix *held);
