/* Proving and verifying against the tables, from the first check of the arguments to the ranks' last
 * agreement. */
#pragma once

#include "cubesum/proof.h"
#include "engine/runtime/activity.h"
#include "stage.h"

typedef struct prover_times {
    double stage_ms[STAGES];
    activity_times proving; /* the parts of STAGE_PROVE */
    double soundness_bits;
} prover_times;

/* cubesum_prove, which also gives this rank's times. */
cubesum_status prover_prove(cubesum_context *context, cubesum_proof **proof, prover_times *times,
                            const cubesum_statement *statement, const cubesum_data *data,
                            cubesum_error *error);

/* prepare.c: cubesum_statement_prepare, for a proof of this very data. */
cubesum_status prepare_for_data(cubesum_context *context, const cubesum_statement *statement,
                                const cubesum_data *data, cubesum_error *error);
