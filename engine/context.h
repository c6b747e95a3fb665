/* A context's parts, and the two things that every job asks of it: memory, and sums over the ranks. */
#pragma once

#include "arena.h"
#include "comm/comm.h"
#include "kernels/backend.h"

/* Overrides of the schedule's choices, for tests. They never change a result. Zero leaves the choice. */
typedef struct tuning {
    unsigned rounds_per_pass;
    bool avoids_tuned_kernels;
    bool avoids_host_tail;
    bool avoids_tensor_cores;
    bool always_runs_compiled;
} tuning;

struct cubesum_context {
    backend *main; /* holds the tables */
    backend *host; /* finishes small tails */
    cubesum_comm *comm;
    cubesum_comm solo; /* `comm` when the caller gave none */
    cubesum_context_options options;
    size_t bytes_held, most_bytes_held;
    arena spare_memory; /* the last session's, for the next */
    tuning tuning;
    cubesum_context_info info;
    cubesum_error fallback;
};

/* A block of the main back end's memory. Zeroed, it holds nothing. */
typedef struct workspace {
    char *bytes;
    size_t size;
} workspace;

/* Adds an aligned piece to the size of a workspace that is being planned, and gives its offset. A size that
 * overflows sticks at SIZE_MAX, which no allocation meets. */
size_t workspace_reserve(workspace *plan, uint64_t count, uint64_t item_bytes);

cubesum_status workspace_allocate(cubesum_context *context, workspace *planned, cubesum_error *error);
void workspace_release(cubesum_context *context, workspace *block);

/* Collective. Waits for the main back end, and gives the sums over all ranks of `count` words of its memory,
 * which are zero afterwards. A failure here is this rank's alone, and breaks the communicator. */
cubesum_status context_collect(cubesum_context *context, uint64_t *host_totals, uint64_t *words, size_t count,
                               cubesum_error *error);

/* The shared error for a table in which some rank's kernels saw a word of p or more. */
cubesum_status bad_word_error(size_t table, cubesum_error *error);
