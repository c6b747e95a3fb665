/* All that planning knows of a rank. It is a plain value, so any rank of any cluster can be planned for. */
#pragma once

#include "kernels/bytecode.h"
#include "shard.h"

/* Overrides of the schedule's choices, for tests. They never change a result. Zero leaves the choice. */
typedef struct tuning {
    unsigned rounds_per_pass;
    bool avoids_tuned_kernels;
    bool avoids_host_tail;
    bool avoids_tensor_cores;
    bool always_runs_compiled;
    bool drops_layers;       /* of every tree of lookups, however small */
    unsigned streamed_folds; /* every table is streamed until so many would have been kept */
    size_t chunk_bytes;      /* with that */
} tuning;

typedef struct machine {
    bool is_gpu;
    bool has_tensor_cores; /* on every rank */
    int threads, multiprocessors;
    int rank, ranks;
    unsigned slabs; /* as a shard has them */
    size_t memory_limit, held_bytes;
    tuning tuning;
} machine;

/* Work starts on the device, which is the main back end of either kind, and is split over the ranks. Small
 * tails go to every rank's host. */
typedef enum location { ON_DEVICE, ON_HOST, LOCATIONS } location;

static inline size_t add_bytes(size_t a, size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }

static inline size_t bytes_left(size_t all, size_t taken) { return all - min_u64(all, taken); }

static inline shard machine_shard(const machine *self, cubesum_order order, uint64_t height,
                                  unsigned variables) {
    return shard_of_slabs(order, height, variables, self->slabs, self->rank, self->ranks);
}

/* The same machine, once it holds so much more. */
static inline machine machine_holding(machine self, size_t bytes) {
    self.held_bytes = add_bytes(self.held_bytes, bytes);
    return self;
}

/* What a job may still take, and what it should keep to if it can: the rest is for the runtime. */
typedef struct budget {
    size_t most, aim;
} budget;

budget machine_budget(const machine *self);

/* The size beyond which a larger chunk of a table gains nothing. */
size_t machine_chunk_bytes(const machine *self);

/* The same for the samples in a turn of a skip. */
size_t machine_turn_bytes(const machine *self);

/* Where a program keeps the values that its threads have no other place for. */
uint64_t machine_scratch_bytes(const machine *self, location where, const bytecode *code, uint64_t subcubes);
