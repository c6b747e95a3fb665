/* A rank's contexts for whole proofs. Each has its own stream and memory, so one proof can load while another
 * is proved and a third is checked. Together they keep to the rank's memory. Any thread may take one. */
#pragma once

#include "comm/comm.h"
#include "engine/prover/prover.h"

#include <pthread.h>

enum { MAX_SLOTS = 3 };

typedef struct slot {
    struct slots *all;
    cubesum_context *context; /* made when it is first needed */
    size_t allowance;         /* its back end holds no more, also while it is not taken */
    bool is_taken;
    pthread_mutex_t *turn; /* the one that it holds, if any */
} slot;

typedef struct slots {
    cubesum_comm alone[MAX_SLOTS];
    machine rank; /* as a job of its own */
    size_t budget;
    bool has_given_limit;
    int count;
    slot each[MAX_SLOTS];
    pthread_mutex_t lock; /* of each one's `allowance` and `is_taken` */
    pthread_cond_t is_freed;
    pthread_mutex_t loading,
        proving; /* turns: either takes all of the host's threads, or all of the device */
} slots;

/* So many share the device and the memory of `model`, and each has `threads`. */
void slots_open(slots *self, const cubesum_context *model, int count, int threads, bool shares_cores);

/* These two are for when none is taken. Closing may go on compiling for the next run, and takes zeroed slots.
 */
void slots_free_spares(slots *self);
void slots_close(slots *self);

/* Waits for the turn to load, a slot, and `bytes` of the budget, which has at least that many. */
cubesum_status slots_take(slots *self, slot **taken, size_t bytes, cubesum_error *error);

/* For the proof in a slot. It takes and gives back the turns. */
stage_gate slots_gate(slot *taken);

/* Whether the device has failed for good. */
bool slots_has_fault(const slot *taken);

void slots_give_back(slot *taken);
