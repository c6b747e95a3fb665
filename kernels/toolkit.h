/* Work on whole columns outside a sumcheck. */
#pragma once

#include "pass.h"

enum { REDUCED_TILE_ROWS = 2048 };

/* The tiles of rows that start at first, first + stride and so on, as far as they are below `end`. */
typedef struct row_piece {
    uint64_t first, end, stride;
} row_piece;

/* The sum or product of each piece of each band, which is so many adjacent columns. */
typedef struct reduce_job {
    column_set columns;
    uint32_t band_columns;
    const row_piece *pieces;
    uint64_t piece_count;
    bool multiplies;
    element *results; /* piece by piece, the bands */
    uint64_t *saw_bad_word;
} reduce_job;

/* Each row's sum or product, with `start`. */
typedef struct combine_job {
    column_set columns;
    uint64_t rows;
    bool multiplies;
    element start;
    const element *weights; /* of a sum's columns; may be NULL */
    element *out;
    uint64_t *saw_bad_word;
} combine_job;

typedef struct eq_table_job {
    const element *point;
    element *factors; /* room for eq_factor_entries */
    unsigned variables;
    row_map map;
    uint64_t rows;
    element *out;
} eq_table_job;

/* Into dense columns in internal form, which may be the same ones. Zero gives zero. */
typedef struct invert_job {
    column_run from, to;
    uint32_t count;
    uint64_t rows;
    uint64_t *zero; /* raised to the failure_key of any row and column that is zero */
    uint64_t *saw_bad_word;
} invert_job;
