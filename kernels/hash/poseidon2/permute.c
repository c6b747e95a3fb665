/* One permutation, with the state's words spread over the lanes of a few vectors. A transcript waits for
 * each, so what counts is the longest chain of dependent steps. */
#include "quick_sbox.h"

INLINE packed vector_of(const fp *words, size_t v) { return packed_load((const char *)(words + v * LANES)); }

/* Vector v of the state, once each word has taken the value `by` places on within its block of `size`. */
INLINE packed rotated(const packed *state, unsigned v, unsigned size, unsigned by) {
    if (size <= LANES)
        return packed_rotate(state[v], size, by);
    return state[(v * LANES / size * size + (v * LANES + by) % size) / LANES];
}

/* Each word gets the sum of those `step` apart in its block of `size`. */
INLINE void sum_blocks(packed *sums, const packed *state, unsigned step, unsigned size) {
    memcpy(sums, state, VECTORS * sizeof *sums);
#pragma GCC unroll 4
    for (unsigned bit = __builtin_ctz(step); bit < (unsigned)__builtin_ctz(size); bit++) {
        packed before[VECTORS];
        memcpy(before, sums, sizeof before);
        for (unsigned v = 0; v < VECTORS; v++)
            sums[v] = packed_add(before[v], rotated(before, v, 2u << bit, 1u << bit));
    }
}

/* Each block of four by the circulant matrix (2 3 1 1); then every block gains the sum of all blocks. The
 * next round's constants, if there are any, are added while those are summed. */
INLINE void mix_external(packed *state, const fp *constants) {
    packed sums[VECTORS], mixed[VECTORS];
    sum_blocks(sums, state, 1, 4);
    for (unsigned v = 0; v < VECTORS; v++) {
        packed next = rotated(state, v, 4, 1);
        mixed[v] = packed_add(sums[v], packed_add(state[v], packed_add(next, next)));
    }
    sum_blocks(sums, mixed, 4, WIDTH);
    for (unsigned v = 0; v < VECTORS; v++)
        state[v] = packed_add(constants ? packed_add(mixed[v], vector_of(constants, v)) : mixed[v], sums[v]);
}

/* The state has the first one's constants already. */
INLINE void full_rounds(packed *state, int first) {
    for (int round = first + 1; round <= first + FULL_ROUNDS / 2; round++) {
        quick_sboxes(state);
        mix_external(state, round < first + FULL_ROUNDS / 2 ? full_round_constants[round] : NULL);
    }
}

INLINE fp sum_but_first(const packed *state) {
    packed words[VECTORS], sums[VECTORS];
    memcpy(words, state, sizeof words);
    words[0] = packed_with_first(words[0], 0);
    sum_blocks(sums, words, 1, WIDTH);
    return packed_first(sums[0]);
}

/* The first word leaves its lane. Its entry of the diagonal is -2, so it becomes the sum of the others less
 * its S-box. That sum is found beside the S-box, from their products and the last round's total. */
INLINE void partial_rounds(packed *state) {
    fp input = fp_add(packed_first(state[0]), partial_round_constants[0]), others = sum_but_first(state);
    for (int round = 1; round <= PARTIAL_ROUNDS; round++) {
        fp first = quick_sbox(input), total = fp_add(first, others);
        input = fp_sub(fp_add(others, round < PARTIAL_ROUNDS ? partial_round_constants[round] : 0), first);
        for (unsigned v = 0; v < VECTORS; v++)
            state[v] = packed_mul(state[v], vector_of(internal_diagonal, v));
        others = fp_add(sum_but_first(state), fp_mul(total, FP_CONSTANT(WIDTH - 1)));
        for (unsigned v = 0; v < VECTORS; v++)
            state[v] = packed_add(state[v], packed_broadcast(total));
    }
    state[0] = packed_with_first(state[0], input);
}

void PER_SET(poseidon2_permute)(uint64_t *canonical_state) {
    fp words[WIDTH];
    packed state[VECTORS];
    for (int i = 0; i < WIDTH; i++)
        words[i] = (fp)canonical_state[i];
    for (unsigned v = 0; v < VECTORS; v++)
        state[v] = packed_from_canonical(vector_of(words, v));
    mix_external(state, full_round_constants[0]);
    full_rounds(state, 0);
    partial_rounds(state);
    for (unsigned v = 0; v < VECTORS; v++)
        state[v] = packed_add(state[v], vector_of(full_round_constants[FULL_ROUNDS / 2], v));
    full_rounds(state, FULL_ROUNDS / 2);
    for (unsigned v = 0; v < VECTORS; v++)
        state[v] = packed_to_canonical(state[v]);
    memcpy(words, state, sizeof words);
    for (int i = 0; i < WIDTH; i++)
        canonical_state[i] = words[i];
}
