/* What every way of timing begins with: a plan whose tables are loaded as far as they fit. */
#pragma once

#include "bench_job.h"
#include "cubesum/multilinear.h"
#include "engine/prover/proof_plan.h"

/* Starts zeroed but for its context. */
typedef struct bench_setup {
    cubesum_context *context;
    arena memory;
    proof_inputs given; /* before any table is loaded */
    proof_plan plan;
    size_t input_bytes; /* of this rank */
} bench_setup;

/* Collective. It has to be closed in any case. */
cubesum_status setup_open(bench_setup *self, const bench_job *wanted, const phase *const *phases,
                          cubesum_error *error);
void setup_close(bench_setup *self);

/* Without machine code the proofs are only slower, so this merely says why there is none. */
void setup_await_code(const bench_setup *self, cubesum_error *unprepared);

/* What one run leaves. It starts zeroed, and runs are compared by their proofs, or else by their values. */
typedef struct bench_output {
    cubesum_proof *proof;
    cubesum_value *values;
    size_t value_count;
    char *column;
    keyed_instance keyed; /* that a committed proof is checked against */
    arena memory;         /* of the values, or of the column */
} bench_output;

cubesum_status bench_output_compare(const bench_output *made, const bench_output *checked,
                                    cubesum_error *error);
void bench_output_free(bench_output *made);
