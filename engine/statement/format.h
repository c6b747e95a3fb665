/* A proof in memory, and its stored form: a header, then tagged sections, each a matrix of values. */
#pragma once

#include "committed.h"
#include "cubesum/proof.h"

/* docs/protocol.md has the layout. Numbers are little-endian. */
#define PROOF_MAGIC "CUBESUM"

typedef enum section_tag {
    SECTION_SUMS = 1,
    SECTION_ROUNDS = 2,
    SECTION_EVALUATIONS = 3,
    /* Only with lookups. */
    SECTION_NONCE = 4,
    SECTION_GKR = 5,
    /* Only with a skip. */
    SECTION_SKIP = 6,
    SECTION_SKIP_MESSAGE = 7,
    SECTION_SKIP_ROUNDS = 8,
    SECTION_SKIP_EVALUATIONS = 9,
    /* Only in a committed proof. The last two hold bytes. */
    SECTION_PUBLICS = 10,
    SECTION_HEIGHTS = 11,
    SECTION_OPENINGS = 12
} section_tag;

enum {
    TAG_BYTES = 4,
    COUNT_BYTES = 8,
    HEADER_BYTES = sizeof PROOF_MAGIC + (size_t)3 * TAG_BYTES + (size_t)2 * CUBESUM_DIGEST_BYTES,
    SECTION_HEADER_BYTES = TAG_BYTES + 2 * COUNT_BYTES
};

/* A tree has a root and four children a layer, and each round of a layer two values. */
#define MOST_GKR_VALUES(trees)                                                                               \
    ((size_t)(trees) * (2 + 4 * CUBESUM_MAX_VARIABLES) +                                                     \
     (size_t)CUBESUM_MAX_VARIABLES * CUBESUM_MAX_VARIABLES)

#define MOST_SKIP_VALUES CUBESUM_SKIP_COEFFICIENTS(CUBESUM_MAX_DEGREE + 1, CUBESUM_MAX_SKIP)

/* `view` comes first, so that cubesum_proof_destroy can find the rest from it. */
typedef struct owned_proof {
    cubesum_proof view;
    arena memory;
    cubesum_sumcheck sumcheck, skipping;
    cubesum_value *sums, *gkr;
    uint8_t *bytes, *openings; /* the latter end the former */
    size_t opening_space;
} owned_proof;

static inline const cubesum_sumcheck *proof_messages(const cubesum_proof *proof, const sumcheck_shape *part) {
    return part->skip ? proof->skipping : proof->sumcheck;
}

static inline unsigned proof_skip(const cubesum_proof *proof) {
    return proof->skipping ? proof->skipping->skip : 0;
}

/* That of a decoded proof's version and skip. Its own version is 0 if the instance has no such proof. */
static inline const proof_layout *proof_layout_in(const instance *claimed, const cubesum_proof *proof) {
    if (proof->version == COMMITTED_VERSION)
        return layout_of_today(claimed, proof_skip(proof));
    return &claimed->layouts[proof_skip(proof)][proof->version - FIRST_VERSION];
}

/* The quotient or the polynomial, whichever it has. */
static inline const cubesum_value *proof_skip_message(const cubesum_sumcheck *part, size_t *count) {
    *count = part->quotient_count + part->polynomial_count;
    return part->polynomial_count ? part->polynomial : part->quotient;
}

/* A proof of the statement's shape with space for its values and bytes, or NULL. */
owned_proof *proof_allocate(const instance *claimed, const proof_layout *layout, const digest *binding);

/* The same for a committed proof. It has space for any openings, and `opening_bytes` is still 0. */
owned_proof *proof_allocate_committed(const keyed_instance *keyed, const proof_layout *layout,
                                      const digest *witness_root);

/* At any heights that a key with this system allows. */
size_t proof_most_committed_bytes(const constraint_system *system);

/* Writes the bytes from the values. */
void proof_encode(owned_proof *proof);
