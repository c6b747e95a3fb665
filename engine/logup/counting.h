/* Filling the counted columns. Every rank indexes all listed tuples by their keys, counts its own uses of
 * those, and gets the sum over all ranks. A use that is not listed is passed over, and unbalances its bus. */
#pragma once

#include "tuples.h"

typedef struct counting_plan {
    tuples_plan tuples;
    uint64_t slot_count;
    unsigned limbs;
    size_t keys_at, slots_at, sums_at, block_bytes;
} counting_plan;

cubesum_status counting_plan_make(counting_plan *self, planner *total, const instance *claimed,
                                  const trace *traces, cubesum_error *error);

/* Collective. */
cubesum_status counting_fill(cubesum_context *context, const counting_plan *plan, cubesum_error *error);
