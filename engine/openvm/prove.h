/* Proving OpenVM's constraint phase, from the first check of the arguments to the ranks' last agreement. */
#pragma once

#include "cubesum/openvm.h"
#include "engine/prover/prover.h"

typedef struct openvm_job {
    const cubesum_openvm_key *key;
    const cubesum_openvm_trace *traces;
    size_t trace_count;
    const cubesum_sponge_state *sponge;
} openvm_job;

/* cubesum_openvm_prove, which also gives this rank's times. Loading includes planning. */
cubesum_status openvm_prove(cubesum_context *context, cubesum_openvm_proof **proof, prover_times *times,
                            const openvm_job *job, cubesum_error *error);

/* Compiles the machine code that such a proof gains from, and waits for it. */
cubesum_status openvm_prepare(cubesum_context *context, const openvm_job *job, cubesum_error *error);
