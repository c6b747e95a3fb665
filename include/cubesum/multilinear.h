/* Columns as multilinear polynomials, outside a session. Coordinate i of a point belongs to bit i of the row
 * index, and rows beyond the height are zero. A target overlaps no source, unless the call says so. */
#ifndef CUBESUM_MULTILINEAR_H
#define CUBESUM_MULTILINEAR_H

#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

/* Collective. Every column's value at a point, in one read of the matrix. */
CUBESUM_API cubesum_status cubesum_evaluate(cubesum_context *context, cubesum_value *values,
                                            const cubesum_matrix *matrix, const cubesum_value *point,
                                            cubesum_error *error);

/* Collective. Binds the first variables of matrices of one field and order, as a session would: a matrix of n
 * variables takes at most the first n challenges. Each one's target gets this rank's cubesum_folded_rows of
 * its columns, as extension values. */
CUBESUM_API cubesum_status cubesum_fold(cubesum_context *context, const cubesum_target *targets,
                                        const cubesum_matrix *matrices, size_t matrix_count,
                                        const cubesum_value *challenges, size_t challenge_count,
                                        cubesum_error *error);

/* Collective. The sum of the columns, each times its weight: one extension column of this rank's rows. */
CUBESUM_API cubesum_status cubesum_combine_columns(cubesum_context *context, const cubesum_target *target,
                                                   const cubesum_matrix *matrix, const cubesum_value *weights,
                                                   cubesum_error *error);

/* On this rank alone. One extension column: eq(point, x) for its rows x of a table of 2^variables. */
CUBESUM_API cubesum_status cubesum_eq_table(cubesum_context *context, const cubesum_target *target,
                                            cubesum_field field, cubesum_order order,
                                            const cubesum_value *point, unsigned variables,
                                            cubesum_error *error);

/* On this rank alone. The inverse of each value in `rows` rows, of the source's type. The target may be the
 * source itself, laid out alike. A zero is CUBESUM_INVALID, with the first one's place in the message; the
 * target then has zero for each, and the inverses of the others. */
CUBESUM_API cubesum_status cubesum_invert(cubesum_context *context, const cubesum_target *target,
                                          cubesum_field field, const cubesum_source *source, uint64_t rows,
                                          cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
