/* Dealing out items of work to the ranks as they have room, and bringing each result to rank 0.
 *
 * The items are worked on by threads of their own. Meanwhile the ranks' main threads meet in a small sum many
 * times a second. So no rank ever waits long in a collective, however long an item takes, and a lost one
 * shows as ever. */
#pragma once

#include "launch/job/job.h"

enum { MAX_WORKERS = 6 };

/* Bytes from malloc, in whole words, and never none. */
typedef struct dealt_result {
    uint64_t *words;
    size_t count;
    bool retires_rank; /* it is dealt nothing more */
} dealt_result;

typedef struct dealt_work {
    size_t items;
    int workers;                                                            /* on this rank */
    dealt_result (*work)(void *user, size_t item);                          /* on a worker's thread */
    void (*take)(void *user, size_t item, int rank, const uint64_t *words); /* on rank 0's main thread */
    void *user;
} dealt_work;

/* Collective, and only after an agreement. Gives the number of items that were dealt: all, unless every rank
 * has retired. Adds the time in which this rank had none to `idle_ms`. If a rank is lost, it aborts the job.
 */
size_t dealer_run(job *self, const dealt_work *work, double *idle_ms);
