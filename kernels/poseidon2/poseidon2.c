#include "poseidon2.h"

#include "kernels/field/field.h"

enum { FULL_ROUNDS = 8 };

#define K FP_CONSTANT
#if defined(FIELD_BABYBEAR)
#include "babybear.h"
#elif defined(FIELD_KOALABEAR)
#include "koalabear.h"
#else
#include "goldilocks.h"
#endif

static inline fp sbox(fp x) {
    _Static_assert(SBOX_DEGREE == 3 || SBOX_DEGREE == 7, "no other power is written out");
    fp square = fp_mul(x, x), cube = fp_mul(square, x);
    return SBOX_DEGREE == 3 ? cube : fp_mul(cube, fp_mul(square, square));
}

/* Each block of four by the circulant matrix (2 3 1 1); then every block gains the sum of all blocks. */
static inline void mix_external(fp *state) {
    fp totals[4] = {0};
    for (fp *block = state; block < state + WIDTH; block += 4) {
        fp x[4] = {block[0], block[1], block[2], block[3]};
        fp sum = fp_add(fp_add(x[0], x[1]), fp_add(x[2], x[3]));
        for (int i = 0; i < 4; i++) {
            fp next = x[(i + 1) % 4];
            block[i] = fp_add(fp_add(sum, x[i]), fp_add(next, next));
            totals[i] = fp_add(totals[i], block[i]);
        }
    }
    for (int i = 0; i < WIDTH; i++)
        state[i] = fp_add(state[i], totals[i % 4]);
}

static inline void full_round(fp *state, const fp *constants) {
    for (int i = 0; i < WIDTH; i++)
        state[i] = sbox(fp_add(state[i], constants[i]));
    mix_external(state);
}

static inline void partial_round(fp *state, fp constant) {
    state[0] = sbox(fp_add(state[0], constant));
    fp sum = 0;
    for (int i = WIDTH - 1; i >= 0; i--)
        sum = fp_add(sum, state[i]);
    for (int i = 0; i < WIDTH; i++)
        state[i] = fp_add(sum, fp_mul(state[i], internal_diagonal[i]));
}

static void permute(uint64_t *canonical_state) {
    fp state[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        state[i] = fp_from_canonical((fp)canonical_state[i]);
    mix_external(state);
    for (int round = 0; round < FULL_ROUNDS / 2; round++)
        full_round(state, full_round_constants[round]);
    for (int round = 0; round < PARTIAL_ROUNDS; round++)
        partial_round(state, partial_round_constants[round]);
    for (int round = FULL_ROUNDS / 2; round < FULL_ROUNDS; round++)
        full_round(state, full_round_constants[round]);
    for (int i = 0; i < WIDTH; i++)
        canonical_state[i] = fp_to_canonical(state[i]);
}

const poseidon2 PER_FIELD(poseidon2) = {WIDTH, permute};
