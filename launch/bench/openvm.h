/* Timing OpenVM's constraint phase as its prover would call it. */
#pragma once

#include "bench.h"
#include "engine/openvm/prove.h"

/* Collective. The traces are loaded first, by column and in Montgomery form. A time is that of the whole
 * call, and every proof must equal the first. The result has no read_ms. */
cubesum_status openvm_bench_run(cubesum_context *context, bench_result *result, const openvm_job *wanted,
                                cubesum_error *error);
