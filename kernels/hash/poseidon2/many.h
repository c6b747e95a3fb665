/* Many permutations at once, one a lane, on either back end. What counts here is the number of steps. */
#pragma once

#include "sbox.h"

/* Into the form of a state's words, and out of it. */
LANE_WORK packed state_from_canonical(packed words) {
    return PERMUTES_BY_DOUBLES ? words : packed_from_canonical(words);
}

LANE_WORK packed state_from_internal(packed words) {
    return PERMUTES_BY_DOUBLES ? packed_to_canonical(words) : words;
}

LANE_WORK packed state_to_canonical(packed words) {
    return PERMUTES_BY_DOUBLES ? words : packed_to_canonical(words);
}

#if PERMUTES_BY_DOUBLES
/* a * b modulo p, from a and b / p as doubles. Those give the nearest multiple of p to within 2^-20 of one,
 * in the low bits of their sum with 1.5 * 2^52. So the result is about from -p / 2 to p / 2, and its low word
 * is all of it. */
DEVICE int32_t signed_product(int32_t a, int32_t b, double b_over_p) {
    uint32_t multiple = __double2loint(fma((double)a, b_over_p, 0x1.8p52));
    return (int32_t)((uint32_t)a * (uint32_t)b - multiple * FP_MODULUS);
}

DEVICE fp sbox_after(fp word, fp constant) {
    const double over_p = 1.0 / FP_MODULUS;
    int32_t x = (int32_t)(word + constant - FP_MODULUS);
    int32_t power = signed_product(signed_product(x, x, x * over_p), x, x * over_p);
    if (SBOX_DEGREE == 7)
        power = signed_product(signed_product(power, power, power * over_p), x, x * over_p);
    return min_u32(power, power + FP_MODULUS);
}
#else
LANE_WORK packed sbox_after(packed words, fp constant) {
    return packed_sbox(packed_add(words, packed_broadcast(constant)));
}
#endif

/* Each block of four by the circulant matrix (2 3 1 1); then every block gains the sum of all blocks. */
LANE_WORK void mix_lanes(packed *state) {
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
LANE_WORK packed add_multiple(packed sum, packed x, int numerator, unsigned shift) {
    if (shift > 0)
        x = packed_sub(x >> shift, (x & (fp)(power_of_two(shift) - 1)) * (fp)((FP_MODULUS - 1) >> shift));
    int times = numerator < 0 ? -numerator : numerator;
    packed twice = packed_add(x, x);
    packed multiple = times == 1 ? x : times == 2 ? twice : packed_add(twice, times == 3 ? x : twice);
    return numerator < 0 ? packed_sub(sum, multiple) : packed_add(sum, multiple);
}

LANE_WORK void partial_round_of_lanes(packed *state, fp constant) {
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
LANE_WORK void permute_lanes(packed *state) {
    mix_lanes(state);
    ROLLED
    for (unsigned round = 0; round < FULL_ROUNDS; round++) {
        ROLLED
        for (unsigned partial = 0; round == FULL_ROUNDS / 2 && partial < PARTIAL_ROUNDS; partial++)
            partial_round_of_lanes(state, partial_round_constants[partial]);
        UNROLL_ANYWHERE
        for (unsigned i = 0; i < WIDTH; i++)
            state[i] = sbox_after(state[i], full_round_constants[round][i]);
        mix_lanes(state);
    }
}
