/* The constraint phase of OpenVM's prover, prove_rap_constraints of stark-backend 2.0: LogUp-GKR, and then
 * the batch sumcheck. The messages are those of OpenVM's own prover, so its verifier stays as it is. The
 * field is BabyBear. All numbers but the traces' are canonical. docs/openvm.md has the steps. */
#ifndef CUBESUM_OPENVM_H
#define CUBESUM_OPENVM_H

#include "source.h"
#include "transcript.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_openvm_key cubesum_openvm_key;

typedef enum cubesum_openvm_op {
    CUBESUM_OPENVM_CONSTANT = 0,     /* the number `a` */
    CUBESUM_OPENVM_PUBLIC = 1,       /* public value `a` */
    CUBESUM_OPENVM_PREPROCESSED = 2, /* column `a`, at `offset` */
    CUBESUM_OPENVM_MAIN = 3, /* column `a` of part `b`, at `offset`. The common main is the last part */
    CUBESUM_OPENVM_IS_FIRST_ROW = 4,
    CUBESUM_OPENVM_IS_LAST_ROW = 5,
    CUBESUM_OPENVM_IS_TRANSITION = 6,
    CUBESUM_OPENVM_ADD = 7, /* of the earlier nodes `a` and `b`, as are the next two */
    CUBESUM_OPENVM_SUB = 8,
    CUBESUM_OPENVM_MUL = 9,
    CUBESUM_OPENVM_NEG = 10 /* of the earlier node `a` */
} cubesum_openvm_op;

typedef struct cubesum_openvm_node {
    cubesum_openvm_op op;
    uint32_t a, b;
    uint32_t offset; /* 1 for the next row, which after the last is row 0; else 0 */
} cubesum_openvm_node;

typedef struct cubesum_openvm_interaction {
    size_t size;
    const uint32_t *message; /* nodes, as is the count */
    size_t message_length;
    uint32_t count;
    uint16_t bus_index;
} cubesum_openvm_interaction;

/* One entry of a key's per_air. A list may be NULL if it is empty. */
typedef struct cubesum_openvm_air {
    size_t size;
    size_t preprocessed_width; /* 0 without that part */
    const size_t *cached_widths;
    size_t cached_count, common_width, public_count;
    bool need_rot;
    const cubesum_openvm_node *nodes;
    size_t node_count;
    const uint32_t *constraints; /* the nodes that vanish on every row */
    size_t constraint_count;
    const cubesum_openvm_interaction *interactions;
    size_t interaction_count;
} cubesum_openvm_air;

typedef struct cubesum_openvm_config {
    size_t size;
    unsigned l_skip; /* up to CUBESUM_MAX_SKIP */
    unsigned max_constraint_degree, logup_pow_bits;
    const cubesum_openvm_air *airs;
    size_t air_count;
} cubesum_openvm_config;

/* An AIR that is present in a proof. */
typedef struct cubesum_openvm_trace {
    size_t size;
    size_t air_id;
    uint64_t height; /* a power of two, over all ranks */
    /* Base columns: the preprocessed ones, each cached main's, and then the common main's. One of OpenVM's
     * device matrices is a source with CUBESUM_DEVICE, CUBESUM_MONTGOMERY and no strides. A rank has the rows
     * that cubesum_context_rows gives in low order. */
    const cubesum_source *sources;
    size_t source_count;
    const uint64_t *public_values;
    size_t public_count;
} cubesum_openvm_trace;

/* What the batch sumcheck says of one trace. */
typedef struct cubesum_openvm_air_proof {
    size_t air_id;
    cubesum_value numerator_term, denominator_term;
    /* Of the common main's columns, the preprocessed ones and each cached main's. With need_rot, each is
     * followed by its next row's. */
    const cubesum_value *column_openings;
    size_t opening_count;
} cubesum_openvm_air_proof;

/* GkrProof, BatchConstraintProof, and what the next phase needs. */
typedef struct cubesum_openvm_proof {
    uint64_t logup_pow_witness; /* the smallest that passes */
    cubesum_value q0_claim;
    const cubesum_value *claims_per_layer; /* p_xi_0, q_xi_0, p_xi_1 and q_xi_1 of each layer */
    /* Layer j has j rounds, each with its values at 1, 2 and 3. OpenVM's list of them begins at layer 1. */
    const cubesum_value *sumcheck_polys;
    size_t layer_count;
    const cubesum_openvm_air_proof *const *airs; /* by falling height, and then by id */
    size_t air_count;
    const cubesum_value *univariate_round_coeffs; /* ascending */
    size_t univariate_count;
    const cubesum_value *sumcheck_round_polys; /* each round's values at 1 to round_values */
    size_t round_count, round_values;
    const cubesum_value *r; /* 1 + round_count coordinates */
    cubesum_sponge_state sponge;
} cubesum_openvm_proof;

/* Compiles a key's constraints, once for any number of proofs, contexts and threads.
 * In:      `config`, which is copied.
 * Out:     `key`, for cubesum_openvm_key_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a node that names what its AIR lacks, a degree above the
 *          key's, or a size beyond the limits of docs/statements.md. */
CUBESUM_API cubesum_status cubesum_openvm_key_create(cubesum_openvm_key **key,
                                                     const cubesum_openvm_config *config,
                                                     cubesum_error *error);

/* Frees a key.
 * In:      `key`, or NULL. */
CUBESUM_API void cubesum_openvm_key_destroy(cubesum_openvm_key *key);

/* Collective. Proves that some traces satisfy their AIRs, as far as the openings of their columns.
 * In:      `key`; `traces`, `trace_count` of them in any order, which are never written; `sponge`, the
 *          state of OpenVM's transcript before the phase.
 * Out:     `proof`, the same on every rank, for cubesum_openvm_proof_destroy.
 * Returns: CUBESUM_OK; CUBESUM_REJECTED, with the first row at fault, if a constraint fails or a bus is
 *          not balanced; CUBESUM_INVALID if a trace does not have its AIR's shape. */
CUBESUM_API cubesum_status cubesum_openvm_prove(cubesum_context *context, cubesum_openvm_proof **proof,
                                                const cubesum_openvm_key *key,
                                                const cubesum_openvm_trace *traces, size_t trace_count,
                                                const cubesum_sponge_state *sponge, cubesum_error *error);

/* Frees a proof, with all that its members point to.
 * In:      `proof`, or NULL. */
CUBESUM_API void cubesum_openvm_proof_destroy(cubesum_openvm_proof *proof);

CUBESUM_END_DECLARATIONS
#endif
