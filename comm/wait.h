/* Waiting with a deadline. Neither MPI nor NCCL has a timeout of its own. */
#pragma once

#include "cubesum/status.h"

typedef struct deadline {
    double start, seconds;
} deadline;

deadline deadline_in(double seconds);

/* Call between polls. It spins at first and then sleeps, so that more ranks than cores make progress. Past
 * the deadline it fails, with `doing` in the message. */
cubesum_status deadline_pause(const deadline *limit, const char *doing, cubesum_error *error);

/* Runs a call that may block for ever on a thread of its own. If that fails, the thread may still be running,
 * and `argument` must never be freed. */
cubesum_status run_within(double seconds, void *(*call)(void *), void *argument, const char *doing,
                          cubesum_error *error);
