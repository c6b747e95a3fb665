/* The CPU back end's state, and how many threads take a job. */
#pragma once

#include "block_pool.h"
#include "kernels/backend.h"
#include "kernels/base/instruction_set.h"

typedef struct cpu_backend {
    backend base;
    instruction_set instructions; /* tests may set any up to the best */
    block_pool blocks;
    const struct simd_kernels *const (*simd)[FIELD_ID_LIMIT]; /* by instruction set and field */
} cpu_backend;

static inline cpu_backend *cpu_backend_of(backend *self) { return (cpu_backend *)self; }

/* In words read and products summed: some tens of microseconds, which pay for waking the other threads. Then
 * all of them make the team: libgomp ends the threads that a team leaves out, and allocates for any. */
enum { WORK_FOR_ALL_THREADS = 1 << 16 };

/* Enough that the threads end at about the same time. */
enum { TASKS_A_THREAD = 8 };

/* So many cells to make or to hash pay for one more thread. */
enum { CELLS_PER_THREAD = 1 << 14 };

/* Threads for `pieces` of work. */
static inline int cpu_threads_for(const backend *self, uint64_t pieces) {
    return (int)min_u64((uint64_t)self->threads, max_u64(pieces, 1));
}

static inline void cpu_publish(uint64_t *sums, const element *grid, unsigned points) {
    for (unsigned point = 0; point < points; point++)
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
            __atomic_fetch_add(sums++, grid[point].limbs[limb], __ATOMIC_RELAXED);
}
