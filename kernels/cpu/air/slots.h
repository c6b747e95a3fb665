/* Where the CPU's interpreter keeps its values. */
#pragma once

#include "kernels/cpu/runtime/lanes.h"
#include "kernels/pass.h"

/* A slot holds a value at a batch of points, for each lane of the widest vector, and little else. A batch is
 * shorter if any value lies in the extension. The slots lie on the stack while they are few. */
enum { BATCH_POINTS = 32, EXT_BATCH_POINTS = 12, STACK_SLOTS = 48 };

enum { SLOT_BYTES = (EXT_BATCH_POINTS + 1) * sizeof(element) * MOST_LANES + 64 };

/* With a slot to spare for aligning the others. */
static inline uint64_t cpu_thread_scratch(const bytecode *code) {
    return code->slots <= STACK_SLOTS ? 0 : (code->slots + 1ull) * SLOT_BYTES;
}

/* A thread for every 4096 subcubes keeps the scratch to a few percent of the columns that fill it. */
static inline uint64_t cpu_scratch_bytes(const bytecode *code, uint64_t subcubes, uint64_t threads) {
    return cpu_thread_scratch(code) * min_u64(threads, max_u64(subcubes / 4096, 1));
}
