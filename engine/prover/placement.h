/* Which tables are proved whole on one rank, and moving them there. Splitting a small table saves no time,
 * and costs every rank its launches and its bookkeeping. The choice follows from shapes alone. */
#pragma once

#include "engine/runtime/exchange.h"
#include "inputs.h"

typedef struct placement {
    bool *moves; /* for each table */
    exchange_bounds bounds;
    size_t mail_bytes;
} placement;

/* Fills in the inputs' `placed`, whose other tables are their `traces` as those are now. Adds the cost of
 * moving, and has the planner's machine hold what the rank gets. */
cubesum_status placement_plan(placement *self, planner *total, proof_inputs *inputs, cubesum_error *error);

/* Collective, and it begins with an agreement on `status`. What it makes lasts as long as `memory`. */
cubesum_status placement_move(const placement *self, cubesum_context *context, arena *memory,
                              const proof_inputs *inputs, cubesum_status status, cubesum_error *error);
