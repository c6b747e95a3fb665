/* Timing a job, from tables that are loaded as far as they fit. */
#pragma once

#include "bench_job.h"
#include "engine/runtime/activity.h"
#include "engine/runtime/usage.h"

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

const struct subject *bench_subject_of(bench_subject which);
