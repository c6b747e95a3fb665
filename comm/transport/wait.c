#include "wait.h"

#include "cubesum/mpi.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* The ranks of a suspended job are not all resumed at the same instant. */
enum { RESUMING_SECONDS = 3 };

double wait_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

deadline deadline_in(double seconds) { return (deadline){.seconds = seconds, .last_look = wait_clock()}; }

bool deadline_has_passed(deadline *limit) {
    double now = wait_clock(), gap = now - limit->last_look, longest_counted = limit->seconds / 4;
    limit->last_look = now;
    if (gap > limit->seconds + 1)
        limit->waited = -RESUMING_SECONDS;
    else
        limit->waited += gap < longest_counted ? gap : longest_counted;
    return limit->waited > limit->seconds;
}

double wait_timeout_or_default(double seconds) {
    return seconds == 0 ? CUBESUM_DEFAULT_TIMEOUT_SECONDS : seconds;
}

peer_wait wait_begin(watch *guard, double least_seconds, const char *doing) {
    deadline limit =
        deadline_in(guard->timeout_seconds > least_seconds ? guard->timeout_seconds : least_seconds);
    return (peer_wait){.guard = guard, .doing = doing, .start = limit.last_look, .limit = limit};
}

/* Yielding gives a shared core to a peer that has work, and burns it once none has. Napping sooner would slow
 * a collective, each of whose steps needs a poll. */
static void rest(double waited, bool shares_cores) {
    double spins_for = shares_cores ? 0 : 20e-6, yields_for = shares_cores ? 2e-3 : 20e-3;
    double nap = waited < 100e-3 ? 100e-6 : 1e-3;
    if (waited > yields_for)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * nap)}, NULL);
    else if (waited >= spins_for)
        sched_yield();
}

cubesum_status wait_pause(peer_wait *wait, cubesum_error *error) {
    watch *guard = wait->guard;
    if (guard->guarded)
        CUBESUM_TRY(comm_check(guard->guarded, error));
    if (guard->on_pause)
        CUBESUM_TRY(guard->on_pause(guard, error));
    if (deadline_has_passed(&wait->limit)) {
        if (!guard->guarded)
            return CUBESUM_FAIL(error, CUBESUM_FAILED, "timed out: a peer did not answer for %g s while %s",
                                wait->limit.seconds, wait->doing);
        guard->is_overdue = true;
    }
    rest(wait->limit.last_look - wait->start, guard->guarded && guard->guarded->shares_cores);
    return CUBESUM_OK;
}

cubesum_status wait_for_thread(peer_wait *wait, pthread_t thread, cubesum_error *error) {
    while (pthread_tryjoin_np(thread, NULL) == EBUSY)
        CUBESUM_TRY(wait_pause(wait, error));
    return CUBESUM_OK;
}

bool wait_for_post(sem_t *posted, double seconds) {
    double until = wait_clock() + seconds;
    struct timespec time = {(time_t)until, (long)((until - (double)(time_t)until) * 1e9)};
    return sem_clockwait(posted, CLOCK_MONOTONIC, &time) == 0;
}

cubesum_status wait_start_thread(pthread_t *thread, void *(*call)(void *), void *argument,
                                 cubesum_error *error) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int result = pthread_create(thread, NULL, call, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result == 0 ? CUBESUM_OK
                       : CUBESUM_FAIL(error, CUBESUM_FAILED, "no thread could start: %s", strerror(result));
}

static atomic_bool has_abandoned_thread;

void wait_abandon_thread(pthread_t thread) {
    has_abandoned_thread = true;
    pthread_detach(thread);
}

bool wait_has_abandoned_thread(void) { return has_abandoned_thread; }
