/* Timing a job of many ranks on one device; see "Timing many ranks on one GPU" in docs/scaling.md. */
#pragma once

#include "bench.h"
#include "comm/comm.h"

typedef struct replayed_rank {
    double ms;            /* at work */
    activity_times parts; /* with its waiting for slower ranks, they add up to the job's time */
    rank_usage usage;
} replayed_rank;

typedef struct replay_result {
    double ms;     /* without the network */
    traffic moved; /* of each collective, the most that any rank sends or receives */
    unsigned runs;
    cubesum_error unprepared;
    replayed_rank *by_rank; /* the caller's space */
} replay_result;

/* The context is alone. The recorded proof is verified, and every replayed one must equal it. */
cubesum_status replay_run(cubesum_context *context, replay_result *result, const bench_job *wanted, int ranks,
                          cubesum_error *error);
