/* The all-to-all: every rank sends bytes of its own to each other one. */
#pragma once

#include "planner.h"

/* Collective, and in the order of the main back end's work. There is a parcel for each rank, in that back
 * end's memory. This rank's own is copied, unless it is in place. Sizes are multiples of 16, and each is the
 * same at both ends. What is sent may overlap. It takes none of the back end's memory, and at most a few
 * times HOST_ROUND_BYTES of the host's. A failure that is not shared breaks the communicator. */
cubesum_status context_exchange(cubesum_context *context, const parcel *parcels, cubesum_error *error);

/* One context_exchange, which sends so many bytes to the other ranks. */
static inline void planner_add_exchange(planner *self, size_t sent_bytes) {
    count_collective(&self->cost.sent, self->machine.ranks, sent_bytes / sizeof(uint64_t));
}
