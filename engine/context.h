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

/* Work starts on the main back end, split over the ranks. Small rests go to every rank's host. */
typedef enum site_id { SITE_MAIN, SITE_HOST, SITE_COUNT } site_id;

/* Results travel as u64 words. */
enum { ELEMENT_WORDS = sizeof(element) / sizeof(uint64_t) };

typedef enum spare_id { SPARE_SESSION, SPARE_LEAVES, SPARE_GKR, SPARE_COUNT } spare_id;

struct cubesum_context {
    backend *main; /* holds the tables */
    backend *host; /* finishes small tails */
    cubesum_comm *comm;
    cubesum_comm solo; /* `comm` when the caller gave none */
    cubesum_context_options options;
    size_t bytes_held, most_bytes_held;
    arena spare_memory[SPARE_COUNT]; /* the last job's of each kind, for the next */
    tuning tuning;
    cubesum_context_info info;
    cubesum_error fallback;
};

/* Host memory in which a job like the last of its kind allocates nothing. */
arena context_lend_memory(cubesum_context *context, spare_id kind);
void context_keep_memory(cubesum_context *context, spare_id kind, arena used);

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

/* Marks an error that every rank has come to alike. Returns `status`. */
static inline cubesum_status shared_error(cubesum_status status, cubesum_error *error) {
    if (error)
        error->shared = true;
    return status;
}

/* For results that all ranks hold, and that contradict each other. */
#define FAULTY_MACHINE(error, what)                                                                          \
    shared_error(                                                                                            \
        CUBESUM_FAIL(error, CUBESUM_FAILED, what ": the machine is faulty, or the columns changed"), error)

/* The shared error for a table, or the like, in which some rank's kernels saw a word of p or more. */
cubesum_status bad_word_error(const char *kind, size_t index, cubesum_error *error);
