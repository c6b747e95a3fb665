/* Where a table's columns come from, where results go, and which of its rows a rank holds. */
#ifndef CUBESUM_SOURCE_H
#define CUBESUM_SOURCE_H

#include "context.h"
#include "field.h"

CUBESUM_BEGIN_DECLARATIONS

#define CUBESUM_MAX_VARIABLES 40
#define CUBESUM_MAX_SKIP 6
#define CUBESUM_DIGEST_BYTES 32

/* A commitment cuts every tall table into slabs of rows, and deals those to the ranks. */
#define CUBESUM_DEFAULT_SLABS 16
#define CUBESUM_MAX_SLABS 256

/* Which bit of the row index is bound first. Coordinate i of a point belongs to bit i in both orders. */
typedef enum cubesum_order { CUBESUM_LOW = 0, CUBESUM_HIGH = 1 } cubesum_order;

/* The row that follows the last real one: row 0, or itself. */
typedef enum cubesum_next { CUBESUM_NEXT_WRAP = 0, CUBESUM_NEXT_REPEAT = 1 } cubesum_next;

/* Of a commitment's Merkle trees. Poseidon2 is slower, and cheaper to check inside another proof. */
typedef enum cubesum_hash { CUBESUM_SHA256 = 0, CUBESUM_POSEIDON2 = 1 } cubesum_hash;

typedef enum cubesum_origin {
    CUBESUM_HOST = 0,   /* `data`: read in place by the CPU, copied to a GPU */
    CUBESUM_DEVICE = 1, /* `data`: read in place by the GPU */
    CUBESUM_RANDOM = 2, /* `seed`: the generator of docs/statements.md */
    CUBESUM_CALLBACK = 3
} cubesum_origin;

typedef enum cubesum_form {
    CUBESUM_CANONICAL = 0,
    CUBESUM_MONTGOMERY = 1 /* times 2^32, in the 31-bit fields */
} cubesum_form;

/* Writes `rows` adjacent values of each column c, from the table's row `first_row` on, at
 * out + c * column_stride bytes. It is asked for this rank's rows only, maybe by several threads at once.
 * A table that is streamed is asked for them several times, and must give the same values. */
typedef cubesum_status (*cubesum_fill)(void *user, void *out, size_t column_stride, uint64_t first_row,
                                       uint64_t rows, cubesum_error *error);

/* Adjacent columns of one table. A base value is one word, an extension value its coefficients in adjacent
 * words. A word of p or more makes the call that reads it return CUBESUM_INVALID. */
typedef struct cubesum_source {
    size_t size;
    cubesum_origin origin;
    cubesum_type type;
    cubesum_form form;
    size_t columns;
    /* This rank's rows only, borrowed and never written. The address and the strides, in bytes, are
     * multiples of 4. A row stride of 0 means adjacent values; a column stride of 0, adjacent columns: one
     * after the other, or side by side when there is a row stride. */
    const void *data;
    size_t row_stride, column_stride;
    uint64_t seed;
    cubesum_fill fill;
    void *user;
    uint64_t rows; /* 0, or how many `data` holds: any other count than this rank's is then refused */
} cubesum_source;

/* A table without claims, for the calls of <cubesum/reduce.h> and <cubesum/multilinear.h>. */
typedef struct cubesum_matrix {
    size_t size;
    cubesum_field field;
    cubesum_order order; /* which decides a rank's rows, and which variables a fold binds */
    uint64_t height;     /* over all ranks; it has ceil(log2 height) variables */
    const cubesum_source *sources;
    size_t source_count;
} cubesum_matrix;

/* Your memory for columns of results, laid out as a source is. The call says how many there are, and of which
 * type. They are complete when it returns, and undefined if it met a word that is not below p. It writes them
 * in place if they lie in the back end's memory with adjacent values that are aligned to their size, and else
 * through a copy of their size from the context's allocator. */
typedef struct cubesum_target {
    size_t size;
    cubesum_origin origin; /* CUBESUM_HOST or CUBESUM_DEVICE */
    cubesum_form form;
    void *data;
    size_t row_stride, column_stride;
} cubesum_target;

/* A rank's row i, for i below `count`, is the table's row first + (i / run) * stride + i % run. */
typedef struct cubesum_rows {
    uint64_t first, run, stride, count;
} cubesum_rows;

/* Tells which rows of a table this rank holds. This is not collective.
 * In:      `order`; `height`, the table's rows over all ranks.
 * Out:     `rows`, which may be none.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the height is above 2^CUBESUM_MAX_VARIABLES. */
CUBESUM_API cubesum_status cubesum_context_rows(const cubesum_context *context, cubesum_rows *rows,
                                                cubesum_order order, uint64_t height, cubesum_error *error);

/* Tells which rows of a table this rank holds in a commitment, and in a committed proof. This is not
 * collective.
 * In:      `order`; `height`, the table's rows over all ranks; `slabs`, or 0 for CUBESUM_DEFAULT_SLABS.
 * Out:     `rows`, which may be none.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the height or the slabs are out of range. */
CUBESUM_API cubesum_status cubesum_slab_rows(const cubesum_context *context, cubesum_rows *rows,
                                             cubesum_order order, uint64_t height, unsigned slabs,
                                             cubesum_error *error);

/* Tells which rows of a folded table this rank gets. The rows after the last that any rank gets are zero.
 * In:      `order`, `height` and `variables` (0 for ceil(log2 height)), those of the table before any fold;
 *          `bound`, how many variables are bound, where more than it has means all.
 * Out:     `rows`, which may be none.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the height is out of range, or needs more variables. */
CUBESUM_API cubesum_status cubesum_folded_rows(const cubesum_context *context, cubesum_rows *rows,
                                               cubesum_order order, uint64_t height, unsigned variables,
                                               unsigned bound, cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
