/* Which tables a rank loads, and whether its job fits at all. */
#pragma once

#include "proof_plan.h"

/* The plan that a rank would follow. If its peak is over the limit, that is the least that will do. */
cubesum_status residence_plan(proof_plan *plan, proof_job job, machine rank, cubesum_error *error);

/* Collective. Plans for this rank, refuses a job that cannot fit, has the ranks agree on `purpose`, and
 * loads. */
cubesum_status residence_load(cubesum_context *context, proof_plan *plan, proof_job job, uint64_t purpose,
                              cubesum_error *error);

/* The ranks that may need most: rank 0, those that hold most rows, and those that may get whole tables. */
int residence_next_heavy_rank(const proof_inputs *inputs, int rank, int ranks);

#define FOR_EACH_HEAVY_RANK(machine, inputs)                                                                 \
    for ((machine).rank = 0; (machine).rank < (machine).ranks;                                               \
         (machine).rank = residence_next_heavy_rank(inputs, (machine).rank, (machine).ranks))

/* The least memory with which every one of the machine's ranks can do its part. */
cubesum_status residence_least_memory(size_t *bytes, proof_job job, machine any_rank, cubesum_error *error);

/* The least power of two above the machine's ranks whose needs keep to its limit. 0 if there is none. */
cubesum_status residence_enough_ranks(int *ranks, proof_job job, machine any_rank, cubesum_error *error);
