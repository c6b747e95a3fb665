/* Predicting a proof, by adding up its phases' schedules. */
#pragma once

#include "engine/prover/stage.h"
#include "launch/bench/bench.h"
#include "launch/bench/network.h"

typedef struct stage_cost {
    rank_usage usage;
    double ms, network_ms; /* the former includes the latter */
} stage_cost;

/* Each figure is the largest of any rank. */
typedef struct plan_report {
    cubesum_backend backend;
    const char *device;
    uint64_t memory_limit, least_memory_bytes;
    network assumed;
    int enough_ranks; /* the ranks that were asked for, if the job fits; 0 if no number will do */
    /* If it fits. */
    stage_cost stages[STAGES], total;
    int fastest_ranks; /* of those and the powers of two below */
    double fastest_ms;
} plan_report;

/* For so many ranks, each with a context like this one; with `wants_gpu` and none at hand, with an H200.
 * Reads no column. */
cubesum_status plan_job(const cubesum_context *context, plan_report *plan, const bench_job *wanted, int ranks,
                        bool wants_gpu, network assumed, cubesum_error *error);
