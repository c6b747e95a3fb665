/* The allgather: every rank gets a block from each. A small one saves its latency by riding in a sum, as
 * context_collect_keeping has it. */
#pragma once

#include "exchange.h"

/* Up to about so many bytes in all, a gather is quicker as part of a sum than as a collective of its own. */
enum { RIDING_GATHER_BYTES = 2 << 20 };

/* Collective, and in the order of the main back end's work. The ranks' blocks lie side by side in its memory,
 * and this rank's is filled in. Their size is a multiple of 16. A failure breaks the communicator. */
cubesum_status context_gather(cubesum_context *context, void *blocks, size_t block_bytes,
                              cubesum_error *error);

/* Collective in the same way. Words of that memory become their sums over the ranks. */
cubesum_status context_sum_in_place(cubesum_context *context, uint64_t *words, size_t count,
                                    cubesum_error *error);

static inline void planner_add_gather(planner *self, size_t block_bytes) {
    planner_add_exchange(self, block_bytes * (size_t)(self->machine.ranks - 1));
}
