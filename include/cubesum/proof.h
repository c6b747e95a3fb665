/* Proving and verifying a whole statement with the built-in transcript; docs/protocol.md has the steps. */
#ifndef CUBESUM_PROOF_H
#define CUBESUM_PROOF_H

#include "session.h"
#include "statement.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_key cubesum_key;

/* The rows that a statement speaks of. A proof is committed if the statement has witness columns, or if there
 * is a key here. A rank then holds its cubesum_slab_rows, and no source mixes fixed and witness columns. */
typedef struct cubesum_data {
    size_t size;
    /* The declared columns in order, table after table, but for the counted ones. Those of a table without
     * rows are given too, and are not read. */
    const cubesum_source *sources;
    size_t source_count;
    /* Your own binding commitment to the tables. If NULL, the tables are hashed into a Merkle root. */
    const void *commitment;
    size_t commitment_bytes;
    const cubesum_key *key; /* may be NULL; the statement and its fixed columns must match it */
} cubesum_data;

/* The messages of one batched sumcheck. */
typedef struct cubesum_sumcheck {
    unsigned skip;                 /* the variables that a univariate round takes first, or 0 */
    const cubesum_value *quotient; /* that round's message in a proof of version 1 */
    const cubesum_value *rounds;   /* round_count polynomials of round_coefficients each */
    /* Table by table: of every column, and then of the next-row columns that its claims name, ascending. */
    const cubesum_value *evaluations;
    size_t quotient_count, round_count, round_coefficients, evaluation_count;
    const cubesum_value *polynomial; /* the skip's message in version 2, where quotient_count is 0 */
    size_t polynomial_count;
} cubesum_sumcheck;

typedef struct cubesum_proof {
    const uint8_t *bytes; /* the proof as it is stored */
    size_t byte_count;
    unsigned version;
    cubesum_field field;
    cubesum_order order;
    /* A committed proof has version 3. These are then the digest of its key, and the witness's commitment. */
    uint8_t statement_digest[CUBESUM_DIGEST_BYTES];
    uint8_t binding[CUBESUM_DIGEST_BYTES];
    const cubesum_value *sums; /* one for each sum; other claims have none */
    size_t sum_count;
    /* With lookups: the proof-of-work nonce, and the values that their GKR reads. Else `gkr_count` is 0. */
    uint64_t witness;
    const cubesum_value *gkr;
    size_t gkr_count;
    /* Without a skip, `sumcheck` has every table and `skipping` is NULL. With one, `skipping` has the tables
     * with claims, and `sumcheck` is empty. Only in a proof of version 1 with a skip, as release 1.0.0 made
     * them, does `sumcheck` have the sums and lookups, and `skipping` just the constraints. */
    const cubesum_sumcheck *sumcheck, *skipping;
    /* Only a committed proof has these. Its publics are in the order of its key's. */
    const uint64_t *heights;
    const cubesum_value *publics;
    const uint8_t *openings;
    size_t table_count, public_count, opening_bytes;
} cubesum_proof;

/* Collective. Proves a statement, and checks the proof as a verifier would before giving it.
 * In:      `statement`, which is finished; `data`, this rank's rows, which are borrowed for the call.
 * Out:     `proof`, the same on every rank, for cubesum_proof_destroy.
 * Returns: CUBESUM_OK; CUBESUM_REJECTED if a sum differs from its `equals`, a row fails a constraint or
 *          exceeds a max_count, or a bus is not balanced; CUBESUM_INVALID if a bus's counts could wrap around
 *          p, the soundness is below the statement's floor, or the key is not the statement's; CUBESUM_FAILED
 *          if the proof fails its check. */
CUBESUM_API cubesum_status cubesum_prove(cubesum_context *context, cubesum_proof **proof,
                                         const cubesum_statement *statement, const cubesum_data *data,
                                         cubesum_error *error);

/* Collective. Finds out whether a statement is true, without proving it. It may pass a word that is not below
 * p where nothing is claimed of it.
 * In:      `statement` and `data`, as for cubesum_prove.
 * Returns: CUBESUM_OK if all claims hold; CUBESUM_REJECTED, with the message that cubesum_prove would give,
 *          if one does not; CUBESUM_INVALID if a bus's counts could wrap around p. */
CUBESUM_API cubesum_status cubesum_check(cubesum_context *context, const cubesum_statement *statement,
                                         const cubesum_data *data, cubesum_error *error);

/* Decodes a stored proof. This verifies nothing.
 * In:      `bytes`, `byte_count` of them, which are copied.
 * Out:     `proof`, for cubesum_proof_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_REJECTED if the bytes are malformed. */
CUBESUM_API cubesum_status cubesum_proof_decode(cubesum_proof **proof, const void *bytes, size_t byte_count,
                                                cubesum_error *error);

/* Frees a proof, with all that its members point to.
 * In:      `proof`, from cubesum_prove or cubesum_proof_decode, or NULL. */
CUBESUM_API void cubesum_proof_destroy(cubesum_proof *proof);

/* Collective. Checks the binding, the rounds, and the final evaluations and the counts against the tables.
 * With witness columns or a key, the proof is checked against the key that cubesum_key_create would make, so
 * no witness column is read.
 * In:      `statement`, which is finished; `proof`; `data`, this rank's rows as for cubesum_prove, with the
 *          prover's commitment if it had one, and with its key if no column is a witness.
 * Returns: CUBESUM_OK if the proof is right; CUBESUM_REJECTED if it is not, or a count exceeds its max_count;
 *          CUBESUM_INVALID if a bus's counts could wrap around p, or the soundness is below the statement's
 *          floor. */
CUBESUM_API cubesum_status cubesum_verify(cubesum_context *context, const cubesum_statement *statement,
                                          const cubesum_proof *proof, const cubesum_data *data,
                                          cubesum_error *error);

#define CUBESUM_MAX_CHALLENGES (2 * CUBESUM_MAX_VARIABLES)

/* Checks the rounds alone, for a verifier that holds a commitment and no tables. THE EVALUATIONS STAY OPEN:
 * nothing is proved until you check them against the commitment.
 *
 * No row can be held to a bound here. So a count that depends on the row needs `free_count`, to say that it
 * needs no bound, or that your constraints enforce its max_count. Only the one lookup that lists a bus's
 * tuples needs nothing: its count is written with a minus, as -uses, and has no max_count.
 * In:      `statement`, which is finished; `proof`; `commitment`, the prover's, of `commitment_bytes`.
 * Out:     `challenges`, with room for CUBESUM_MAX_CHALLENGES. It gets the round_count values of
 *          proof->sumcheck, of which a table of n variables takes the first n; and then, with a skip, the 1 +
 *          round_count of proof->skipping.
 * Returns: CUBESUM_OK if the rounds are right; CUBESUM_REJECTED if they are not; CUBESUM_INVALID for a count
 *          that lacks `free_count`, or a soundness below the statement's floor. */
CUBESUM_API cubesum_status cubesum_verify_rounds(const cubesum_statement *statement,
                                                 cubesum_value *challenges, const cubesum_proof *proof,
                                                 const void *commitment, size_t commitment_bytes,
                                                 cubesum_error *error);

/* Collective. Starts a session on all of a statement's tables and sums, starting together, for you to drive.
 * The data is not bound, and constraints and lookups are no part of the session.
 * In:      `statement`, which is finished and outlives the session; `data`, this rank's rows, which stay
 *          borrowed until the last bind.
 * Out:     `session`, for cubesum_session_destroy. The context outlives it.
 * Returns: CUBESUM_OK; CUBESUM_REJECTED if a sum differs from its `equals`; CUBESUM_INVALID if a table has
 *          no rows, or a counted column. */
CUBESUM_API cubesum_status cubesum_session_from_statement(cubesum_context *context, cubesum_session **session,
                                                          const cubesum_statement *statement,
                                                          const cubesum_data *data, cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
