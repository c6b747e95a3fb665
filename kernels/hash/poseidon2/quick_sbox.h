/* The S-box with the shortest chain of dependent steps, for a permutation that runs alone.
 *
 * In Montgomery's form, a product ab sheds its low word by a multiple q of p, with q = ab / p modulo 2^32.
 * That is found beside ab wherever b / p is known in time. Squares are not reduced below p: x^2 stays
 * below 1.5p, and in BabyBear x^4 below 2.02p < 2^32, whose product with a value below p is still trim. */
#pragma once

#include "sbox.h"

enum { VECTORS = WIDTH / LANES };

#if FP_IS_MONTGOMERY
static_assert(SBOX_DEGREE == 3 || FP_MODULUS <= 0x78000001u, "a fourth power fits a word");

/* The compiler would multiply by 1 / p last, and by shifts that take longer than a product. */
INLINE uint32_t opaque(uint32_t word) {
    __asm__("" : "+r"(word));
    return word;
}

INLINE uint32_t loose_square(uint32_t x) {
    uint64_t square = (uint64_t)x * x;
    return (uint32_t)((square + (uint64_t)((uint32_t)square * -FP_MODULUS_INVERSE) * opaque(FP_MODULUS)) >>
                      32);
}

INLINE fp mul_by_early(uint32_t late, fp early) {
    uint32_t q = late * opaque(early * FP_MODULUS_INVERSE);
    return fp_sub(mul_high_u32(late, early), mul_high_u32(q, opaque(FP_MODULUS)));
}

INLINE fp quick_sbox(fp x) {
    uint32_t square = loose_square(x);
    fp cube = mul_by_early(square, x);
    return SBOX_DEGREE == 3 ? cube : mul_by_early(loose_square(square), cube);
}
#else
INLINE fp quick_sbox(fp x) { return sbox(x); }
#endif

#if FP_IS_MONTGOMERY && !defined(INSTRUCTIONS_PORTABLE)
/* The same steps on the low halves of 64-bit words. */
INLINE u64_vector loose_squares(u64_vector x) {
    u64_vector squares = multiply_low_halves(x, x);
    return (squares + scale_low_halves(scale_low_halves(squares, -FP_MODULUS_INVERSE), FP_MODULUS)) >> 32;
}

/* The results lie in the high halves, between -p and p. */
INLINE u64_vector multiply_by_early(u64_vector late, u64_vector early) {
    u64_vector q = multiply_low_halves(late, scale_low_halves(early, FP_MODULUS_INVERSE));
    return multiply_low_halves(late, early) - scale_low_halves(q, FP_MODULUS);
}

INLINE packed make_positive(packed x) { return vector_min(x, x + FP_MODULUS); }

/* Each step is taken for all vectors, so that none starts late. */
INLINE void quick_sboxes(packed *state) {
    u64_vector powers[2 * VECTORS], squares[2 * VECTORS];
    for (unsigned i = 0; i < 2 * VECTORS; i++) {
        powers[i] = i % 2 ? odd_lanes(state[i / 2]) : even_lanes(state[i / 2]);
        squares[i] = loose_squares(powers[i]);
    }
    for (unsigned i = 0; i < 2 * VECTORS; i++) {
        powers[i] = multiply_by_early(squares[i], powers[i]);
        squares[i] = loose_squares(squares[i]);
    }
    for (unsigned i = 0; SBOX_DEGREE == 7 && i < 2 * VECTORS; i++)
        powers[i] = multiply_by_early(squares[i], (u64_vector)make_positive((packed)(powers[i] >> 32)));
    for (size_t v = 0; v < VECTORS; v++)
        state[v] = make_positive((packed)(powers[2 * v] >> 32 | powers[2 * v + 1]));
}
#else
INLINE void quick_sboxes(packed *state) {
    for (unsigned v = 0; v < VECTORS; v++)
        state[v] = packed_sbox(state[v]);
}
#endif
