/* What the files of the CPU back end share. */
#pragma once

#include "blocks.h"
#include "instruction_set.h"
#include "kernels/backend.h"
#include "kernels/sha256.h"

typedef struct cpu_backend {
    backend base;
    instruction_set instructions; /* tests may set any up to the best */
    block_pool blocks;
} cpu_backend;

static inline cpu_backend *cpu_backend_of(backend *self) { return (cpu_backend *)self; }

extern const kernel_ops cpu_kernels_babybear, cpu_kernels_koalabear, cpu_kernels_goldilocks;

/* The interpreter's slot holds an element for each of a batch of points and each lane of the widest vector.
 * Its slots lie on the stack while they are few. */
enum { BATCH_POINTS = 12, SLOT_BYTES = BATCH_POINTS * sizeof(element) * 16, STACK_SLOTS = 48 };

/* With a slot to spare for aligning the others. */
static inline uint64_t cpu_thread_scratch(const bytecode *code) {
    return code->slots <= STACK_SLOTS ? 0 : (code->slots + 1ull) * SLOT_BYTES;
}

/* Threads for `pieces` of work. */
static inline int cpu_threads_for(const backend *self, uint64_t pieces) {
    return (int)min_u64((uint64_t)self->threads, max_u64(pieces, 1));
}

/* Closes a thread's hasher, and makes its failure the back end's fault. */
void cpu_close_hasher(backend *self, sha256 *hasher);
