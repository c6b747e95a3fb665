/* Many permutations at once, one a lane, on either back end. What counts here is the number of steps. */
#pragma once

#include "sbox.h"

/* They are a value, so that they can be a kernel's parameter. */
typedef struct round_constants {
    fp full[FULL_ROUNDS][WIDTH], partial[PARTIAL_ROUNDS];
} round_constants;

static inline round_constants round_constants_copy(void) {
    round_constants copy;
    memcpy(copy.full, full_round_constants, sizeof copy.full);
    memcpy(copy.partial, partial_round_constants, sizeof copy.partial);
    return copy;
}

#if defined(__CUDA_ARCH__) && FP_IS_MONTGOMERY
/* Montgomery's product of signed words between -p and p is again one, and needs no correction. Written so, it
 * is three instructions. */
DEVICE int32_t signed_product(int32_t a, int32_t b) {
    int32_t high;
    asm("{ .reg .s64 t; .reg .s32 q, low, high; mul.wide.s32 t, %1, %2; mov.b64 {low, high}, t;"
        "mul.lo.s32 q, low, %3; mad.lo.cc.s32 low, q, %4, low; madc.hi.s32 %0, q, %4, high; }"
        : "=r"(high)
        : "r"(a), "r"(b), "r"(-FP_MODULUS_INVERSE), "r"(FP_MODULUS));
    return high;
}

DEVICE fp sbox_after(fp word, fp constant) {
    int32_t x = (int32_t)(word + constant - FP_MODULUS), square = signed_product(x, x),
            power = signed_product(square, x);
    if (SBOX_DEGREE == 7)
        power = signed_product(power, signed_product(square, square));
    return min_u32(power, power + FP_MODULUS);
}
#else
INLINE packed sbox_after(packed words, fp constant) {
    return packed_sbox(packed_add(words, packed_broadcast(constant)));
}
#endif

/* Each block of four by the circulant matrix (2 3 1 1); then every block gains the sum of all blocks. */
INLINE void mix_lanes(packed *state) {
    packed sums[4];
    UNROLL_ANYWHERE
    for (packed *x = state; x < state + WIDTH; x += 4) {
        packed low = packed_add(x[0], x[1]), high = packed_add(x[2], x[3]), all = packed_add(low, high);
        packed with_second = packed_add(all, x[1]), with_last = packed_add(all, x[3]);
        x[3] = packed_add(with_last, packed_add(x[0], x[0]));
        x[1] = packed_add(with_second, packed_add(x[2], x[2]));
        x[0] = packed_add(with_second, low);
        x[2] = packed_add(with_last, high);
        UNROLL_ANYWHERE
        for (unsigned i = 0; i < 4; i++)
            sums[i] = x > state ? packed_add(sums[i], x[i]) : x[i];
    }
    UNROLL_ANYWHERE
    for (unsigned i = 0; i < WIDTH; i++)
        state[i] = packed_add(state[i], sums[i % 4]);
}

/* sum + x * numerator / 2^shift, for a numerator from -4 to 4. As 2^shift divides p - 1, the bits that fall
 * out of x count as minus so many times (p - 1) / 2^shift. */
INLINE packed add_multiple(packed sum, packed x, int numerator, unsigned shift) {
    if (shift > 0)
        x = packed_sub(x >> shift, (x & (fp)(power_of_two(shift) - 1)) * (fp)((FP_MODULUS - 1) >> shift));
    int times = numerator < 0 ? -numerator : numerator;
    packed twice = packed_add(x, x);
    packed multiple = times == 1 ? x : times == 2 ? twice : packed_add(twice, times == 3 ? x : twice);
    return numerator < 0 ? packed_sub(sum, multiple) : packed_add(sum, multiple);
}

INLINE void partial_round_of_lanes(packed *state, fp constant) {
    const int diagonal[WIDTH][2] = DIAGONAL_FRACTIONS;
    packed sum = state[1];
    UNROLL_ANYWHERE
    for (unsigned i = 2; i < WIDTH; i++)
        sum = packed_add(sum, state[i]);
    state[0] = sbox_after(state[0], constant);
    sum = packed_add(sum, state[0]);
    UNROLL_ANYWHERE
    for (unsigned i = 0; i < WIDTH; i++)
        state[i] = add_multiple(sum, state[i], diagonal[i][0], (unsigned)diagonal[i][1]);
}

/* The rounds stay rolled, to keep to the instruction cache. */
INLINE void permute_lanes(const round_constants *constants, packed *state) {
    mix_lanes(state);
    ROLLED
    for (unsigned round = 0; round < FULL_ROUNDS; round++) {
        ROLLED
        for (unsigned partial = 0; round == FULL_ROUNDS / 2 && partial < PARTIAL_ROUNDS; partial++)
            partial_round_of_lanes(state, constants->partial[partial]);
        UNROLL_ANYWHERE
        for (unsigned i = 0; i < WIDTH; i++)
            state[i] = sbox_after(state[i], constants->full[round][i]);
        mix_lanes(state);
    }
}
