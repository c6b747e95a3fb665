/* A proof is a list of phases. Each one first makes its schedule, from shapes alone, and later walks it. */
#pragma once

#include "engine/commit/commitment.h"
#include "engine/verifier/channel.h"
#include "inputs.h"
#include "stage.h"

/* What the phases hand on. It starts zeroed but for its first members. */
typedef struct proof_state {
    cubesum_context *context;
    const proof_inputs *inputs;
    const cubesum_proof *proof; /* a verifier's from the start, and a prover's once it is made */
    arena memory;
    digest binding;
    owned_proof *made; /* the caller's to destroy */
    channel channel;
    /* Unless the inputs are plain. */
    keyed_instance keyed;
    key_writer key;
    held_commitment *commitments[COMMITMENTS]; /* NULL without such columns */
    cubesum_error could_wrap;                  /* which a check reports only if all buses balance */
} proof_state;

typedef struct phase {
    const char *name; /* of its span in a profiler */
    stage stage;
    /* Fills in a zeroed schedule of so many bytes, and adds to the planner what walking it will take. NULL
     * for a phase that stays on the host. */
    size_t schedule_bytes;
    cubesum_status (*plan)(void *schedule, planner *total, const proof_inputs *inputs, cubesum_error *error);
    /* A rank that fails alone between two collectives just returns. The end of its call then meets the
     * agreement that begins the others' next step. */
    cubesum_status (*run)(proof_state *state, const void *schedule, cubesum_error *error);
    bool (*applies)(const proof_inputs *inputs); /* NULL if it always does */
} phase;

static inline bool phase_applies(const phase *self, const proof_inputs *inputs) {
    return !self->applies || self->applies(inputs);
}
