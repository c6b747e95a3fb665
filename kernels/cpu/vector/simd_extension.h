/* Products of extension values on vectors, with a factor that is prepared once. */
#pragma once

#include "kernels/field/packed/packed.h"

/* As an ext_factor. */
typedef struct packed_factor {
    packed entries[2 * EXT_DEGREE - 1];
} packed_factor;

INLINE packed_factor packed_prepare(const packed *words) {
    packed_factor factor;
#pragma GCC unroll 4
    for (int i = 0; i < EXT_DEGREE; i++) {
        factor.entries[EXT_DEGREE - 1 + i] = words[i];
        if (i > 0)
            factor.entries[i - 1] = packed_mul_nonresidue(words[i]);
    }
    return factor;
}

/* Word k of a * b. */
INLINE packed packed_product_word(const packed *a, const packed_factor *b, int k) {
    packed_sum sum = packed_sum_zero();
#pragma GCC unroll 4
    for (int i = 0; i < EXT_DEGREE; i++)
        sum = packed_sum_add_product(sum, a[i], b->entries[EXT_DEGREE - 1 + k - i]);
    return packed_sum_reduce(packed_sum_trim(sum));
}

INLINE ext sum_of_lanes(const packed *words) {
    ext total;
    for (int k = 0; k < EXT_DEGREE; k++) {
        packed sums = words[k];
#pragma GCC unroll 4
        for (int bit = 0; bit < __builtin_ctz(LANES); bit++)
            sums = packed_add(sums, packed_rotate(sums, 2u << bit, 1u << bit));
        ext_set(&total, k, packed_first(sums));
    }
    return total;
}
