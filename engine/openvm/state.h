/* The phases of OpenVM's protocol, and what they hand on. */
#pragma once

#include "engine/logup/stack.h"
#include "engine/prover/phase.h"
#include "messages.h"

typedef struct openvm_state {
    proof_state common; /* of which the phases use the context, the inputs and the memory */
    const segment *segment;
    cubesum_transcript transcript;
    openvm_proof *made;
    tuple_weights drawn; /* alpha is their gamma */
    stack_claims leaves; /* whose point is xi */
} openvm_state;

/* The walker of phases knows only the first member. */
static inline openvm_state *openvm_state_of(proof_state *common) { return (openvm_state *)common; }

/* interactions.c and batch.c. */
extern const phase phase_of_openvm_challenges, phase_of_openvm_gkr, phase_of_openvm_batch;
