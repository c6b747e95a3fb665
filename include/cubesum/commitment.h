/* The polynomial commitment by itself, for a protocol of your own; docs/commitment.md defines it. It hides
 * nothing. cubesum_opening_verify is also in the library cubesum_verify. */
#ifndef CUBESUM_COMMITMENT_H
#define CUBESUM_COMMITMENT_H

#include "source.h"
#include "transcript.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_commitment cubesum_commitment;

typedef struct cubesum_commitment_config {
    size_t size;
    /* Up to 4,096, of one field and order. A prover's have this rank's cubesum_slab_rows. Of a verifier's
     * sources only `type` and `columns` are read. */
    const cubesum_matrix *matrices;
    size_t matrix_count;
    cubesum_hash hash;
    unsigned slabs; /* 0 for CUBESUM_DEFAULT_SLABS */
} cubesum_commitment_config;

/* The evaluations of one matrix at one point, as cubesum_evaluate or a session gives them. */
typedef struct cubesum_evaluation_claim {
    size_t size;
    const cubesum_value *evaluations; /* one for each column; NULL if nothing is claimed of this matrix */
    /* Coordinate i belongs to bit i of the row index. There are ceil(log2 height), or `skip` if more. */
    const cubesum_value *point;
    /* If not 0, a univariate skip has bound so many variables with this challenge, and their coordinates are
     * not read. */
    unsigned skip;
    cubesum_value skip_challenge;
    cubesum_next next;
    const size_t *next_columns; /* ascending */
    const cubesum_value *next_evaluations;
    size_t next_count;
} cubesum_evaluation_claim;

typedef struct cubesum_opening {
    const uint8_t *bytes;
    size_t byte_count;
} cubesum_opening;

/* Collective. Commits to some matrices. Observe the root before you draw any point to open them at.
 * In:      `config`, which is copied. Its columns stay borrowed, and unchanged, until the commitment is
 *          destroyed.
 * Out:     `commitment`, for cubesum_commitment_destroy. The context outlives it. `root`, of
 *          CUBESUM_DIGEST_BYTES, the same on any ranks and back end.
 * Returns: CUBESUM_OK; CUBESUM_INVALID for a word that is not below p; CUBESUM_FAILED if it cannot fit the
 *          memory. */
CUBESUM_API cubesum_status cubesum_commit(cubesum_context *context, cubesum_commitment **commitment,
                                          uint8_t *root, const cubesum_commitment_config *config,
                                          cubesum_error *error);

/* Frees a commitment. This is not collective.
 * In:      `commitment`, or NULL. */
CUBESUM_API void cubesum_commitment_destroy(cubesum_commitment *commitment);

/* Collective. Proves evaluations of the committed columns. A commitment can be opened any number of times.
 * In:      `claims`, one for each matrix, of which at least one has evaluations; `transcript`, of the
 *          matrices' field, which observes the root, the shapes, the claims and the opening; or NULL for a
 *          new one.
 * Out:     `opening`, the same on every rank, for cubesum_opening_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_REJECTED if an evaluation is false. */
CUBESUM_API cubesum_status cubesum_open(cubesum_commitment *commitment, cubesum_opening **opening,
                                        const cubesum_evaluation_claim *claims,
                                        cubesum_transcript *transcript, cubesum_error *error);

/* Frees an opening, with its bytes.
 * In:      `opening`, or NULL. */
CUBESUM_API void cubesum_opening_destroy(cubesum_opening *opening);

/* Checks an opening, with at least 100 bits of soundness.
 * In:      `config`, `root`, `claims` and `transcript`, as the prover had them; `bytes`, `byte_count` of the
 *          opening.
 * Returns: CUBESUM_OK if it proves the claims, or CUBESUM_REJECTED if it does not. */
CUBESUM_API cubesum_status cubesum_opening_verify(const cubesum_commitment_config *config,
                                                  const uint8_t *root, const cubesum_evaluation_claim *claims,
                                                  const void *bytes, size_t byte_count,
                                                  cubesum_transcript *transcript, cubesum_error *error);

CUBESUM_END_DECLARATIONS

#endif
