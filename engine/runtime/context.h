/* A context's parts, and what every job asks of it: sums over the ranks, and news for the caller. */
#pragma once

#include "activity.h"
#include "comm/comm.h"
#include "engine/base/arena.h"
#include "kernels/backend.h"
#include "machine.h"
#include "region.h"
#include "usage.h"

/* Results travel as u64 words, and a flag among them takes a whole element, so that the rest stay aligned. */
enum { ELEMENT_WORDS = sizeof(element) / sizeof(uint64_t), FLAG_WORDS = ELEMENT_WORDS };

_Static_assert(sizeof(element) % sizeof(uint64_t) == 0, "an element is a whole number of words");

typedef enum spare_id { SPARE_SESSION, SPARE_GKR, SPARE_CELLS, SPARE_OPENING, SPARE_COUNT } spare_id;

/* An exchange's memory on the host. Only the pages that are used cost anything. */
typedef struct post_office {
    char outbox[HOST_ROUND_BYTES], inbox[HOST_ROUND_BYTES]; /* for a GPU's bytes, if they pass through */
    uint64_t scratch[HOST_ROUND_BYTES / sizeof(uint64_t)];  /* if they go by sums */
    parcel parcels[MAX_RANKS], pieces[MAX_RANKS];           /* the caller's, and those of a round */
} post_office;

/* Only context.c writes it, but for the meter and the region, which have their own calls. */
struct cubesum_context {
    backend *main; /* the device, which holds the tables */
    backend *host; /* finishes small tails */
    cubesum_comm *comm;
    cubesum_comm solo; /* `comm` when the caller gave none */
    cubesum_context_options options;
    size_t memory_limit; /* the option, or what that defaults to */
    usage_meter usage;
    region phase_memory;
    activity_times spent;

    struct {
        const char *doing;
        double done, total;
    } work;

    struct post_office *post; /* the memory of exchanges, so that no rank fails alone in one; NULL if alone */
    arena spare_memory[SPARE_COUNT]; /* the last job's of each kind, for the next */
    tuning tuning;
    cubesum_context_info info;
    cubesum_error fallback;
};

/* This rank as it is now. */
machine context_machine(const cubesum_context *context);

static inline backend *context_backend(const cubesum_context *context, location where) {
    return where == ON_DEVICE ? context->main : context->host;
}

/* Host memory in which a job like the last of its kind allocates nothing. */
static inline arena context_lend_memory(cubesum_context *context, spare_id kind) {
    return arena_borrow(&context->spare_memory[kind]);
}

/* The passes that a job's programs will run in. Only a GPU has any. */
typedef struct code_list {
    code_request *requests;
    size_t count;
} code_list;

/* Has their machine code loaded from the cache in the background; with `compiles`, also made. Awaiting is for
 * the latter. */
void context_expect_code(const cubesum_context *context, code_list code, bool compiles);
cubesum_status context_await_code(cubesum_context *context, code_list code, cubesum_error *error);

/* A caller's session or proof is over, so the back end may take the host's cores for compiling. */
void context_end_job(cubesum_context *context);

/* Starts a piece of work that the caller hears of. `total` is in any unit. */
void context_begin_work(cubesum_context *context, const char *doing, double total);

/* Between the parts of long work. Fails if a peer has been lost meanwhile. */
cubesum_status context_advance(cubesum_context *context, double amount, cubesum_error *error);

/* Words of the device's that kernels add to, and that are zero between passes; and the host's for their sums.
 */
typedef struct result_buffer {
    uint64_t *words, *totals;
} result_buffer;

/* Collective. Waits for the main back end, and gives the sums over all ranks of `count` words of its memory,
 * which are zero afterwards. A failure here is this rank's alone, and breaks the communicator. */
cubesum_status context_collect(cubesum_context *context, uint64_t *host_totals, uint64_t *words, size_t count,
                               cubesum_error *error);

/* The same, but the next `kept` words are summed too, and their sums stay in their place: that is a gather,
 * where the other ranks give zero. `host_totals` has space for both. */
cubesum_status context_collect_keeping(cubesum_context *context, uint64_t *host_totals, uint64_t *words,
                                       size_t count, size_t kept, cubesum_error *error);

/* In place of context_collect for words that are alike on all ranks, and so no collective. */
cubesum_status context_take(cubesum_context *context, uint64_t *host_totals, uint64_t *words, size_t count,
                            cubesum_error *error);

/* Collective. Ends a call: all ranks get the outcome that they agree on. A rank that has failed alone and
 * returned early meets here the agreement that begins the others' next step. */
cubesum_status context_conclude(cubesum_context *context, cubesum_status status, cubesum_error *cause,
                                cubesum_error *error);
