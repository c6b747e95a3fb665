#include "wait.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

deadline deadline_in(double seconds) { return (deadline){now(), seconds}; }

cubesum_status deadline_pause(const deadline *limit, const char *doing, cubesum_error *error) {
    double waited = now() - limit->start;
    if (waited > limit->seconds)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "timed out: a peer did not answer for %g s while %s",
                            limit->seconds, doing);
    if (waited > 20e-3)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    else if (waited > 20e-6)
        sched_yield();
    return CUBESUM_OK;
}

cubesum_status run_within(double seconds, void *(*call)(void *), void *argument, const char *doing,
                          cubesum_error *error) {
    pthread_t thread;
    int started = pthread_create(&thread, NULL, call, argument);
    if (started != 0)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "no thread could start for %s: %s", doing,
                            strerror(started));
    deadline limit = deadline_in(seconds);
    while (pthread_tryjoin_np(thread, NULL) == EBUSY) {
        if (deadline_pause(&limit, doing, error) != CUBESUM_OK) {
            pthread_detach(thread);
            return CUBESUM_FAILED;
        }
    }
    return CUBESUM_OK;
}
