/* SHA-256 (FIPS 180-4) of one message a lane, on either back end. The includer defines `sha256_word`: a
 * 32-bit word, or a vector of those. */
#pragma once

#include "kernels/base/intrinsics.h"

enum { SHA256_BLOCK_WORDS = 16, SHA256_STATE_WORDS = 8, SHA256_ROUNDS = 64 };

KERNEL_TABLE uint32_t sha256_round_constants[SHA256_ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

LANE_WORK sha256_word sha256_broadcast(uint32_t word) {
    sha256_word zero = {0};
    return zero + word;
}

#ifdef __CUDACC__
/* A GPU's logic is the bound, while its multipliers idle. The compiler does not know that this is 1. */
static __constant__ uint32_t sha256_one = 1;

DEVICE uint32_t add_words(uint32_t a, uint32_t b) { return a * sha256_one + b; }
#else
INLINE sha256_word add_words(sha256_word a, sha256_word b) { return a + b; }
#endif

LANE_WORK sha256_word rotate_right(sha256_word x, unsigned bits) { return x >> bits | x << (32 - bits); }

LANE_WORK sha256_word mix_rotated(sha256_word x, unsigned first, unsigned second, unsigned third) {
    return rotate_right(x, first) ^ rotate_right(x, second) ^ rotate_right(x, third);
}

LANE_WORK sha256_word mix_shifted(sha256_word x, unsigned first, unsigned second, unsigned shift) {
    return rotate_right(x, first) ^ rotate_right(x, second) ^ x >> shift;
}

/* Between a word as it lies in memory and the big-endian one that is hashed. */
LANE_WORK sha256_word swap_bytes(sha256_word x) {
#ifdef __CUDACC__
    return pick_bytes(x, 0, 0x0123);
#else
    return (rotate_right(x, 8) & 0xff00ff00) | (rotate_right(x, 24) & 0x00ff00ff);
#endif
}

LANE_WORK void sha256_start(sha256_word *state) {
    const uint32_t first[SHA256_STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    UNROLL_ANYWHERE
    for (int i = 0; i < SHA256_STATE_WORDS; i++)
        state[i] = sha256_broadcast(first[i]);
}

/* The block's words are big-endian, and are overwritten by the message schedule. The variables stay in their
 * places, and their names go round. */
LANE_WORK void sha256_compress(sha256_word *state, sha256_word *block) {
    sha256_word v[SHA256_STATE_WORDS];
    UNROLL_ANYWHERE
    for (int i = 0; i < SHA256_STATE_WORDS; i++)
        v[i] = state[i];
    UNROLL
    for (int first = 0; first < SHA256_ROUNDS; first += SHA256_BLOCK_WORDS) {
        UNROLL_ANYWHERE
        for (unsigned t = 0; t < SHA256_BLOCK_WORDS; t++) {
            sha256_word early = block[(t + 1) % 16], late = block[(t + 14) % 16];
            if (first > 0)
                block[t] = add_words(
                    mix_shifted(late, 17, 19, 10),
                    add_words(mix_shifted(early, 7, 18, 3), add_words(block[(t + 9) % 16], block[t])));
            sha256_word a = v[-t % 8], b = v[(1 - t) % 8], c = v[(2 - t) % 8];
            sha256_word e = v[(4 - t) % 8], f = v[(5 - t) % 8], g = v[(6 - t) % 8], *h = &v[(7 - t) % 8];
            *h = add_words(block[t], *h) + sha256_round_constants[first + t];
            *h = add_words(mix_rotated(e, 6, 11, 25), add_words((e & f) ^ (~e & g), *h));
            v[(3 - t) % 8] = add_words(*h, v[(3 - t) % 8]);
            *h = add_words(mix_rotated(a, 2, 13, 22), add_words((a & b) ^ (a & c) ^ (b & c), *h));
        }
    }
    UNROLL_ANYWHERE
    for (int i = 0; i < SHA256_STATE_WORDS; i++)
        state[i] += v[i];
}
