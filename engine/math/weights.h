/* What rows weigh in a sum or a fold: eq, powers, and the multilinear extension of the padding. */
#pragma once

#include "cubesum/source.h"
#include "kernels/field/ops.h"

/* A weight for each value of one index bit; a row weighs the product over its bits. */
typedef struct bit_weights {
    element of[2];
} bit_weights;

/* 1 - x and x: rows then weigh eq(point, row). */
bit_weights weights_of_bit(const field_ops *field, element x);

/* eq(z, x) of one coordinate. */
element weights_eq(const field_ops *field, element z, element x);

/* The weights of all rows in a fold by `bits` challenges, which come in the order of their rounds. */
void weights_of_fold(const field_ops *field, element *weights, cubesum_order order, const element *challenges,
                     unsigned bits);

/* eq of a point and each of `count` indices from `first` on, of which there is at least one. */
void weights_of_range(const field_ops *field, element *weights, const element *point, unsigned variables,
                      uint64_t first, uint64_t count);

/* From the power 0 on. */
void weights_of_powers(const field_ops *field, element *powers, element base, size_t count);

/* The total weight of the rows below `height`, which is at most 2^variables. */
element weights_below(const field_ops *field, const bit_weights *bits, unsigned variables, uint64_t height);

/* The index bit that a table of `variables` binds in its round `round`. */
static inline unsigned bit_of_round(cubesum_order order, unsigned variables, unsigned round) {
    return order == CUBESUM_LOW ? round : variables - 1 - round;
}
