/* A commitment's hashes on the host; see "Hashes" in docs/commitment.md. Words are as a proof stores them. */
#pragma once

#include "engine/math/transcript.h"
#include "engine/statement/lanes.h"
#include "kernels/hash/sha256.h"

typedef struct tree_hasher {
    const field_ops *field;
    const poseidon2 *permutation; /* NULL for SHA-256 */
    sha256 sha;
} tree_hasher;

tree_hasher tree_hasher_open(const lane_layout *layout);

/* Fails if any digest has been meaningless, and else gives `status`. */
cubesum_status tree_hasher_close(tree_hasher *self, cubesum_status status, cubesum_error *error);

digest tree_hash_words(tree_hasher *self, const uint8_t *words, size_t count);
digest tree_hash_values(tree_hasher *self, const element *values, size_t count);
digest tree_hash_join(tree_hasher *self, const digest *digests, size_t count);

static inline uint64_t word_at(const field_ops *field, const uint8_t *words, size_t index) {
    uint64_t wide;
    uint32_t narrow;
    if (field->info.word_bytes == sizeof wide)
        return memcpy(&wide, words + index * sizeof wide, sizeof wide), wide;
    return memcpy(&narrow, words + index * sizeof narrow, sizeof narrow), narrow;
}

bool words_are_below_p(const field_ops *field, const uint8_t *words, size_t count);

static inline bool digest_is_valid(const field_ops *field, cubesum_hash hash, const uint8_t *bytes) {
    return hash == CUBESUM_SHA256 || words_are_below_p(field, bytes, sizeof(digest) / field->info.word_bytes);
}

/* Of a digest that is valid. */
void transcript_observe_digest(cubesum_transcript *transcript, cubesum_hash hash, const uint8_t *bytes);

/* As four words of 16 bits. */
void transcript_observe_number(cubesum_transcript *transcript, uint64_t number);
