/* Counting what a rank takes; and what the program asks of a context beyond the public calls. */
#pragma once

#include "cubesum/context.h"
#include "kernels/base/portable.h"

/* Memory is the most that was held at once. */
typedef struct rank_usage {
    uint64_t memory_bytes, streamed_bytes, collectives, collective_bytes;
} rank_usage;

static inline rank_usage usage_largest(rank_usage a, rank_usage b) {
    return (rank_usage){max_u64(a.memory_bytes, b.memory_bytes), max_u64(a.streamed_bytes, b.streamed_bytes),
                        max_u64(a.collectives, b.collectives),
                        max_u64(a.collective_bytes, b.collective_bytes)};
}

typedef struct usage_meter {
    size_t held_bytes, most_held_bytes;
    uint64_t streamed_bytes;
} usage_meter;

static inline void usage_hold(usage_meter *self, size_t bytes) {
    self->held_bytes += bytes;
    self->most_held_bytes = max_u64(self->most_held_bytes, self->held_bytes);
}

static inline void usage_release(usage_meter *self, size_t bytes) { self->held_bytes -= bytes; }

static inline void usage_stream(usage_meter *self, uint64_t bytes) { self->streamed_bytes += bytes; }

/* Gives the usage since the last call, and starts to count anew. */
rank_usage context_take_usage(cubesum_context *context);

/* The context goes on alone, and may so outlive the communicator, which this gives. */
cubesum_comm *context_leave_ranks(cubesum_context *context);
void context_rejoin_ranks(cubesum_context *context, cubesum_comm *ranks);

/* The same with ranks that it has not been one of. */
cubesum_status context_join_ranks(cubesum_context *context, cubesum_comm *ranks, cubesum_error *error);

/* Between jobs: gives back the memory that the context and its back end keep for the next. */
void context_free_spares(cubesum_context *context);

/* From now on those never take it past so many bytes, in place of the memory limit; 0 for no bound. */
void context_limit_spares(cubesum_context *context, size_t bytes);

/* For memory of the caller's that the limit covers too. */
void context_count_as_held(cubesum_context *context, size_t bytes);
void context_count_as_freed(cubesum_context *context, size_t bytes);
