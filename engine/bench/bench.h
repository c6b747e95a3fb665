/* What the program's `bench` needs beyond the public headers. This is not installed, and may change. */
#pragma once

#include "cubesum/proof.h"

/* A table whose sources have `height` rows, of which the first `period` repeat up to the statement's. */
typedef struct cubesum_repeat {
    uint64_t height, period;
} cubesum_repeat;

/* The fractions are those of the only table, which has two sources of one column. Its claims are not used. */
typedef enum cubesum_bench_subject { CUBESUM_BENCH_STATEMENT, CUBESUM_BENCH_FRACTIONS } cubesum_bench_subject;

typedef struct cubesum_bench_result {
    double ms, read_ms; /* medians */
    unsigned runs;
    size_t input_bytes, workspace_bytes; /* of this rank */
    cubesum_error unprepared; /* why this rank had no compiled code, unless its status is CUBESUM_OK */
} cubesum_bench_result;

/* Collective. Times proving from resident tables. The first proof is verified against them, and every later
 * one must equal it. The sources are generators or callbacks. `repeats` is NULL or has one entry a table. */
CUBESUM_API cubesum_status cubesum_internal_bench(cubesum_context *context, cubesum_bench_result *result,
                                                  cubesum_bench_subject kind,
                                                  const cubesum_statement *statement,
                                                  const cubesum_data *data, const cubesum_repeat *repeats,
                                                  cubesum_error *error);
