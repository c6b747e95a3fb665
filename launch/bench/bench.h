/* Timing a job, from tables that are loaded as far as they fit. */
#pragma once

#include "cubesum/proof.h"
#include "engine/runtime/activity.h"
#include "engine/runtime/usage.h"

/* A table whose sources have `height` rows, of which the first `period` repeat up to the statement's. */
typedef struct table_repeat {
    uint64_t height, period;
} table_repeat;

typedef enum bench_subject { BENCH_STATEMENT, BENCH_FRACTIONS, BENCH_NTT, BENCH_REDUCE } bench_subject;

/* Where a table that does not fit is streamed from. */
typedef enum bench_origin { BENCH_FROM_SOURCE, BENCH_FROM_HOST, BENCH_FROM_PINNED } bench_origin;

/* The sources are generators or callbacks. `repeats` is NULL or has one entry a table. */
typedef struct bench_job {
    bench_subject subject;
    const cubesum_statement *statement;
    const cubesum_data *data;
    const table_repeat *repeats;
    bench_origin origin;
} bench_job;

typedef struct bench_result {
    double ms, read_ms; /* medians */
    bool is_proof;
    activity_times parts; /* of the median run, if it is a proof */
    unsigned runs;
    size_t input_bytes, workspace_bytes; /* of this rank */
    rank_usage usage;                    /* of one run */
    cubesum_error unprepared; /* why this rank had no compiled code, unless its status is CUBESUM_OK */
} bench_result;

/* Collective. The first proof is verified against the tables, and every later one must equal it. */
cubesum_status bench_run(cubesum_context *context, bench_result *result, const bench_job *wanted,
                         cubesum_error *error);

/* Those that it is planned by. */
const struct phase *const *bench_phases(bench_subject which);
