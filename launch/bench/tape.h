/* A recording of a job's collectives. It holds what each rank said, from which follows what each heard. */
#pragma once

#include "engine/base/arena.h"
#include "engine/runtime/context.h"

typedef enum collective_kind { SUM_ON_HOST, SUM_ON_DEVICE, EXCHANGE } collective_kind;

/* The words that a rank gave to a sum, or its parcels side by side. */
typedef struct utterance {
    char *bytes;
    size_t count;
    size_t *ends; /* of its parcel for each rank */
} utterance;

typedef struct collective {
    collective_kind kind;
    utterance *by_rank;
    uint64_t *totals; /* of a sum */
} collective;

/* Starts zeroed but for its ranks. */
typedef struct tape {
    int ranks;
    arena memory;
    collective *items;
    size_t count;
} tape;

static inline utterance collective_parcel(const collective *self, int from, int to) {
    const utterance *said = &self->by_rank[from];
    size_t start = to > 0 ? said->ends[to - 1] : 0;
    return (utterance){said->bytes + start, .count = said->ends[to] - start};
}

/* A rank of the tape's job, with the place that `like` has, and no transport yet. */
static inline cubesum_comm tape_rank(const tape *self, const cubesum_context *like, int rank) {
    return (cubesum_comm){"replay", rank, self->ranks, .backend = like->main->kind,
                          .device = like->comm->device};
}

typedef cubesum_status recorded_work(cubesum_context *context, void *argument, cubesum_error *error);

/* recording.c. Runs the work on all ranks, each with a context like that one and a share of its memory. They
 * are threads that take turns, so the work needs no locks. */
cubesum_status tape_record(tape *self, const cubesum_context *like, recorded_work *work, void *argument,
                           cubesum_error *error);

/* How many collectives a rank that is being recorded has been through. */
size_t tape_recorded_position(const cubesum_context *context);
