/* Planning a job from shapes alone, before any row is read; and adding up what its schedules will take. */
#pragma once

#include "workspace.h"

typedef enum work_kind {
    WORK_PASSES,       /* waits for the main back end */
    WORK_MESSAGES,     /* a claim's or a tree's rounds on the host */
    WORK_COLUMNS,      /* that the host describes, or weighs in a claim */
    WORK_SWEPT_BYTES,  /* of the back end's memory, read or written */
    WORK_FACTORS,      /* of products at points, on ordinary cores */
    WORK_INSTRUCTIONS, /* of programs at points, in the extension */
    WORK_FRACTIONS,    /* parents in the passes of a GKR */
    WORK_HASHED_BYTES,
    WORK_PERMUTATIONS,  /* of Poseidon2 */
    WORK_ENCODED_BYTES, /* of codewords */
    WORK_GENERATED_BYTES,
    WORK_FETCHED_BYTES, /* from callbacks or host memory */
    WORK_KINDS
} work_kind;

typedef struct cost {
    size_t peak_bytes; /* with what the machine held before */
    traffic sent;
    uint64_t streamed_bytes;
    double work[WORK_KINDS];
} cost;

/* A schedule is made in its memory, for its machine. The rest starts zeroed, and is added to. */
typedef struct planner {
    arena *memory;
    machine machine;
    cost cost;
    code_list code;
} planner;

static inline void planner_add_memory(planner *self, size_t bytes) {
    self->cost.peak_bytes = max_u64(self->cost.peak_bytes, add_bytes(self->machine.held_bytes, bytes));
}

static inline void planner_add_agreement(planner *self) {
    count_collective(&self->cost.sent, self->machine.ranks, AGREEMENT_WORDS);
}

/* One context_collect. */
static inline void planner_add_collect(planner *self, size_t words) {
    count_collective(&self->cost.sent, self->machine.ranks, words);
    self->cost.work[WORK_PASSES]++;
}
