/* A GKR over an instance's lookups, from their tables to the end of its channel. Its leaves are made as
 * needed. */
#pragma once

#include "gkr.h"
#include "logup_plan.h"

typedef struct lookup_gkr {
    cubesum_context *context;
    const logup_plan *plan;
    leaf_maker leaves;
    tree_set trees;
    gkr_channel channel;
    gkr_prover prover;
} lookup_gkr;

/* Starts zeroed but for its first two members. The rest is as for gkr_channel_open. The caller then fills in
 * the leaves' weights. */
cubesum_status lookup_gkr_open(lookup_gkr *self, arena *memory, const forest *trees,
                               cubesum_transcript *transcript, cubesum_value *proof, cubesum_error *error);

/* Collective, and it begins with an agreement on `status` and the weights. `counts` may be NULL. */
cubesum_status lookup_gkr_build(lookup_gkr *self, cubesum_status status, const count_check *counts,
                                cubesum_error *error);

/* CUBESUM_REJECTED, which does not say which tuple fails, unless the roots add up to zero. */
cubesum_status lookup_gkr_check_roots(const lookup_gkr *self, cubesum_error *error);

/* Collective. */
cubesum_status lookup_gkr_prove(lookup_gkr *self, cubesum_error *error);
