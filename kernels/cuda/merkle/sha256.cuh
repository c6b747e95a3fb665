/* SHA-256 for one GPU thread, on messages of whole blocks. */
#pragma once

#include "kernels/hash/digest.h"

typedef uint32_t sha256_word;

#include "kernels/hash/sha256_lanes.h"

struct sha256_state {
    uint32_t words[SHA256_STATE_WORDS], blocks = 0;

    METHOD sha256_state() { sha256_start(words); }
};

/* `block` holds 64 bytes as they lie in memory, and is overwritten. */
DEVICE void sha256_add_block(sha256_state *state, uint32_t *block) {
    UNROLL
    for (int i = 0; i < SHA256_BLOCK_WORDS; i++)
        block[i] = swap_bytes(block[i]);
    sha256_compress(state->words, block);
    state->blocks++;
}

/* The message has fewer than 2^23 blocks, so its length in bits fits the last word. */
DEVICE void sha256_finish(sha256_state *state, digest *out) {
    uint32_t padding[SHA256_BLOCK_WORDS] = {0x80};
    padding[SHA256_BLOCK_WORDS - 1] = swap_bytes(state->blocks * 512);
    sha256_add_block(state, padding);
    UNROLL
    for (int half = 0; half < 2; half++) {
        const uint32_t *w = state->words + 4 * half;
        ((uint4 *)out)[half] = {swap_bytes(w[0]), swap_bytes(w[1]), swap_bytes(w[2]), swap_bytes(w[3])};
    }
}
