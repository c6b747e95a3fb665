/* Waiting for peers. Neither MPI nor NCCL has a timeout of its own. */
#pragma once

#include "comm/comm.h"

#include <pthread.h>
#include <semaphore.h>

double wait_clock(void);

/* Counts only time in which this process ran, so that a job can be suspended. Look at it often. */
typedef struct deadline {
    double seconds, waited, last_look;
} deadline;

deadline deadline_in(double seconds);
bool deadline_has_passed(deadline *limit);

/* What a communicator's waits share. Without a heartbeat, a wait fails at the timeout. With one it only
 * becomes overdue, as the peer may be slow, and it is the heartbeat that breaks the communicator. */
typedef struct watch {
    double timeout_seconds;
    const cubesum_comm *guarded; /* NULL without a heartbeat */
    atomic_bool is_overdue;      /* a late wait keeps setting this, and each beat clears it */
    /* May be NULL. Called between polls, and its failure ends the wait. */
    cubesum_status (*on_pause)(struct watch *self, cubesum_error *error);
} watch;

/* For the caller's options, where 0 stands for the default. */
double wait_timeout_or_default(double seconds);

typedef struct peer_wait {
    watch *guard;
    const char *doing; /* for messages */
    double start;
    deadline limit;
} peer_wait;

/* The wait is allowed the timeout, or `least_seconds` if that is more. */
peer_wait wait_begin(watch *guard, double least_seconds, const char *doing);

/* Call between polls. It spins at first and then sleeps, so that more ranks than cores make progress. */
cubesum_status wait_pause(peer_wait *wait, cubesum_error *error);

/* Joins the thread, unless the wait fails first. */
cubesum_status wait_for_thread(peer_wait *wait, pthread_t thread, cubesum_error *error);

/* Whether the semaphore was posted within so many seconds. */
bool wait_for_post(sem_t *posted, double seconds);

/* Detaches a thread whose call has outlasted its wait. */
void wait_abandon_thread(pthread_t thread);

/* Whether this process has ever done so. The libraries' exit handlers may then free what that call uses. */
bool wait_has_abandoned_thread(void);

/* The thread takes none of the host program's signals. */
cubesum_status wait_start_thread(pthread_t *thread, void *(*call)(void *), void *argument,
                                 cubesum_error *error);
