/* Proving one statement that has been read, and what a report says of that. */
#pragma once

#include "claims.h"
#include "engine/prover/prover.h"
#include "engine/runtime/usage.h"

typedef struct proving {
    rank_usage usage;
    prover_times times;
    double compared; /* when the ranks had compared their inputs */
} proving;

/* Collective over `comm`, which is that of the context, or NULL if that is alone. */
cubesum_status proving_run(proving *run, cubesum_proof **proof, cubesum_comm *comm, cubesum_context *context,
                           stage_gate gate, const statement_file *input, cubesum_error *error);

/* Collective. The same for the job's own input and proof, on all ranks. */
cubesum_status proving_run_split(proving *run, job *self, cubesum_error *error);

static inline proved_claims proving_claims(const proving *run, const cubesum_proof *proof,
                                           const statement_file *input) {
    return (proved_claims){proof, input->tables, input->table_count, run->times.soundness_bits};
}

/* Adds each stage's time to `timings`, and gives their sum. */
double proving_add_stages(json_t *timings, const proving *run);

/* Adds `usage`, `timings_ms` and `phases_ms` to a report. Takes the reference to `timings`. */
void proving_add_costs(json_t *report, const proving *run, json_t *timings);
