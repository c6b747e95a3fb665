/* Memory for a call's results, as a target of a randomly chosen layout. */
#pragma once

#include "naive.h"

typedef struct sink_layout {
    cubesum_origin origin;
    cubesum_form form;
    size_t offset, gap; /* bytes before the first value, and after each */
    bool is_row_major;
} sink_layout;

/* Half of these are written in place. */
sink_layout random_sink_layout(cubesum_field field);

typedef struct sink {
    cubesum_field field;
    cubesum_type type;
    size_t columns;
    uint64_t rows;
    cubesum_target target;
    char *host, *device;
    size_t offset, bytes;
} sink;

/* The blocks end with the last value, so that sanitizers see an overrun. Any thread may call these two. */
sink sink_open(sink_layout layout, cubesum_field field, cubesum_type type, size_t columns, uint64_t rows);

/* Frees the sink. It fails unless it holds the values of these rows of whole columns, which lie `pitch`
 * apart, and nothing between them has been written. A `status` that is a failure is passed on. */
cubesum_status sink_close(sink *self, cubesum_status status, const cubesum_value *expected, uint64_t pitch,
                          cubesum_rows rows, cubesum_error *error);

static inline cubesum_rows all_rows(uint64_t count) { return (cubesum_rows){0, 1, 1, count}; }
