/* One entry of a table's `data`, and the readers of its formats. Opening it finds its columns and height;
 * rows are read later, by each rank for itself, through the cubesum_source that it fills in. */
#pragma once

#include "csv_layout.h"
#include "csv_lines.h"
#include "number.h"

/* The host is little-endian. */
typedef struct integer_format {
    unsigned bytes; /* 1, 2, 4 or 8 */
    bool is_signed, is_big_endian;
} integer_format;

/* Integers at fixed distances in a file: row after row, column after column, or, in NumPy's Fortran order,
 * one coefficient of all values after another. */
typedef struct matrix {
    size_t offset, row_step, column_step, coefficient_step;
    integer_format format;
} matrix;

typedef struct csv_rows {
    size_t most_index_bytes; /* set before the source is opened */
    csv_index index;
    csv_layout layout;
    char separator;
} csv_rows;

/* A verifier's copy of a witness source may be ABSENT. The last three are files. */
typedef enum source_kind { ABSENT, RANDOM, VALUES, PERIODIC, COUNTS, NPY, CSV, RAW } source_kind;

/* The engine makes such columns itself, and gets no cubesum_source for them. */
static inline bool source_kind_is_derived(source_kind kind) { return kind == PERIODIC || kind == COUNTS; }

/* Starts zeroed, and must not move once it is open. */
typedef struct data_source {
    const cubesum_field_info *field;
    source_kind kind;
    cubesum_source columns;
    json_t *names; /* a string for each column */
    bool is_named_by_header, is_witness, has_file;
    bool has_height; /* once it is open, unless it takes its table's */
    uint64_t height, period;
    input_file file; /* inline or periodic values are one without a path */
    matrix matrix;
    csv_rows csv;
} data_source;

static inline size_t source_width(const data_source *source) { return json_array_size(source->names); }

/* Words in one value. */
static inline size_t source_degree(const data_source *source) {
    return source->columns.type == CUBESUM_EXT ? source->field->degree : 1;
}

static inline size_t source_row_words(const data_source *source) {
    return source_width(source) * source_degree(source);
}

/* The readers, for a source whose file is open. Only CSV can do without `names`. */
cubesum_status npy_open(data_source *source, const json_node *entry, cubesum_error *error);
cubesum_status csv_open(data_source *source, const json_node *entry, cubesum_error *error);
cubesum_status raw_open(data_source *source, const json_node *entry, cubesum_error *error);

/* Finds the layout and the rows from `start` on. `header` is that key's value, or NULL. */
cubesum_status csv_scan(data_source *source, size_t start, const json_t *header, cubesum_error *error);

typedef enum matrix_order { ROW_MAJOR, COLUMN_MAJOR, FORTRAN_ORDER } matrix_order;

/* Has the source read its rows, whose count is known, as a matrix that begins at `offset` of its file. */
void matrix_open(data_source *source, size_t offset, integer_format format, matrix_order order);
