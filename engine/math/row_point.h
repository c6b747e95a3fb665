/* The weight of each row in an evaluation. It is a product over the digits of the row's index: the bits that
 * a skip binds are one digit, and any other bit is one by itself. */
#pragma once

#include "subgroup.h"
#include "weights.h"

typedef struct row_point {
    const field_ops *field;
    unsigned variables;
    unsigned skip, first_skipped_bit;
    const element *skip_weights;
    element coordinates[CUBESUM_MAX_VARIABLES]; /* by index bit, and zero beyond the variables */
} row_point;

/* Still without its coordinates. */
static inline row_point row_point_start(const field_ops *field, cubesum_order order, unsigned variables,
                                        unsigned skip, const element *skip_weights) {
    return (row_point){field, variables, skip, order == CUBESUM_LOW ? 0 : variables - skip,
                       .skip_weights = skip_weights};
}

static inline bool row_point_skips(const row_point *self, unsigned bit) {
    return bit >= self->first_skipped_bit && bit < self->first_skipped_bit + self->skip;
}

/* The first bit of the digit that has this one. */
static inline unsigned row_point_digit_start(const row_point *self, unsigned bit) {
    return row_point_skips(self, bit) ? self->first_skipped_bit : bit;
}

static inline unsigned row_point_digit_bits(const row_point *self, unsigned first_bit) {
    return row_point_skips(self, first_bit) ? self->skip : 1;
}

element row_point_digit_weight(const row_point *self, unsigned first_bit, uint64_t digit);

element row_point_weight(const row_point *self, uint64_t row);

/* The factor of the digits from bit `first` up to bit `end`, for each value of those bits. */
void row_point_tabulate(const row_point *self, element *weights, unsigned first, unsigned end);
