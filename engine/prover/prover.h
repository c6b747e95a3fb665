/* Proving and verifying against the tables, from the first check of the arguments to the ranks' last
 * agreement. */
#pragma once

#include "cubesum/proof.h"
#include "engine/runtime/activity.h"
#include "engine/runtime/machine.h"
#include "stage.h"

typedef struct prover_times {
    double stage_ms[STAGES];
    activity_times proving; /* the parts of STAGE_PROVE */
    double waited_ms;       /* for other ranks, in all stages and since the context's times were last taken */
    double soundness_bits;
} prover_times;

/* Hears of each stage before it begins, and may hold it back. That time counts towards no stage. */
typedef struct stage_gate {
    void (*pass)(void *user, stage next);
    void *user;
} stage_gate;

/* cubesum_prove, which also gives this rank's times. `gate` may be zeroed. */
cubesum_status prover_prove(cubesum_context *context, cubesum_proof **proof, prover_times *times,
                            stage_gate gate, const cubesum_statement *statement, const cubesum_data *data,
                            cubesum_error *error);

/* The most that `rank` holds in a proof for which it streams nothing. */
cubesum_status prover_unstreamed_bytes(size_t *bytes, machine rank, const cubesum_statement *statement,
                                       const cubesum_data *data, cubesum_error *error);

/* prepare.c: cubesum_statement_prepare, for a proof of this very data. */
cubesum_status prepare_for_data(cubesum_context *context, const cubesum_statement *statement,
                                const cubesum_data *data, cubesum_error *error);
