/* An opening's messages and challenges, which prover and verifier take alike. Every message passes through
 * here: a prover's is written to the bytes, and a verifier's is read from them. */
#pragma once

#include "engine/statement/whir_levels.h"
#include "opening_claims.h"
#include "tree_hash.h"

/* Finds the smallest nonce, and leaves the transcript as a verifier has it after that. */
typedef cubesum_status (*nonce_finder)(void *prover, cubesum_transcript *transcript, uint64_t *nonce,
                                       unsigned bits, cubesum_error *error);

/* One string of bytes may hold several openings. */
typedef struct opening_bytes {
    const uint8_t *bytes;
    uint8_t *written; /* the same in a prover, and else NULL */
    size_t length, position;
} opening_bytes;

typedef struct opening_channel {
    const lane_layout *layout;
    cubesum_transcript *transcript;
    opening_bytes *stream;
    tree_hasher hasher;
    nonce_finder find_nonce; /* only a prover has these two */
    void *prover;
    element claim; /* a prover's is right only up to the lanes' values */
} opening_channel;

/* Gives the next `count` items of the stream. A prover's are copied there from `*items`. */
cubesum_status opening_pass_words(opening_channel *self, const uint8_t **words, size_t count,
                                  cubesum_error *error);
cubesum_status opening_pass_digest(opening_channel *self, digest *passed, cubesum_error *error);

/* Draws lambda, and weighs the claims by it. */
cubesum_status opening_begin(opening_channel *self, const opening_claims *claims, cubesum_error *error);

/* Passes some values, and observes them by hash. */
cubesum_status opening_pass_values(opening_channel *self, element *values, size_t count,
                                   cubesum_error *error);

/* A round sends its polynomial's constant coefficient and its highest. */
enum { ROUND_MESSAGE = 2 };

cubesum_status opening_round(opening_channel *self, element *challenge, element message[ROUND_MESSAGE],
                             uint64_t bad_challenges, cubesum_error *error);

/* After the lanes' values: the powers of mu, one a lane. */
cubesum_status opening_draw_lane_weights(opening_channel *self, element *powers, cubesum_error *error);

cubesum_status opening_pass_root(opening_channel *self, digest *root, cubesum_error *error);

/* Ascending, and without repeats. */
typedef struct position_list {
    uint32_t items[MAX_QUERIES];
    size_t count;
} position_list;

cubesum_status opening_draw_positions(opening_channel *self, position_list *positions,
                                      const whir_level *level, cubesum_error *error);

/* Whether node `index` of a list comes with its sibling, which is then the next. */
static inline bool has_known_sibling(const position_list *nodes, size_t index) {
    return index + 1 < nodes->count && nodes->items[index + 1] == (nodes->items[index] ^ 1);
}

/* The powers of gamma from 1 on, one a position. */
void opening_draw_query_weights(opening_channel *self, element *weights, size_t count);
