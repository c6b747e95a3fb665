/* The all-to-all: every rank sends bytes of its own to any others. */
#pragma once

#include "planner.h"

/* The same on every rank, so that all cut their parcels alike without asking each other. */
typedef struct exchange_bounds {
    size_t longest; /* parcel between two ranks */
    int peers;      /* that a rank sends to, or receives from */
} exchange_bounds;

/* An empty parcel for each rank, to fill in for the next exchange. There are several ranks. */
parcel *context_parcels(cubesum_context *context);

/* Collective, and in the order of the main back end's work, whose memory the parcels are in. This rank's own
 * is copied, unless it is in place. Sizes are multiples of 16, and each is the same at both ends. What is
 * sent may overlap. It takes no memory, and a failure breaks the communicator. */
cubesum_status context_exchange(cubesum_context *context, exchange_bounds bounds, cubesum_error *error);

/* The same, but it follows only the work that was queued before the last context_mark_exchange, and runs
 * beside the rest. */
cubesum_status context_exchange_beside(cubesum_context *context, exchange_bounds bounds,
                                       cubesum_error *error);
void context_mark_exchange(cubesum_context *context);

/* One exchange, which sends so many bytes to the other ranks. */
static inline void planner_add_exchange(planner *self, size_t sent_bytes) {
    count_collective(&self->cost.sent, self->machine.ranks, sent_bytes / sizeof(uint64_t));
}
