#include "watchdog.h"

#include "comm/transport/wait.h"
#include "cubesum/mpi.h"
#include "exit_guard.h"
#include "launch/base/failure.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Processes take a while to start and end, however short the timeout. */
enum { LEAST_SECONDS = 5 };

enum { TICKS_A_SECOND = 10 };

/* Only a process's first thread to get here speaks; the lock is never given back. */
static void speak(const cubesum_error *error) {
    static pthread_mutex_t floor = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&floor);
    failure_print(error);
}

void watchdog_exit(const cubesum_error *error) {
    speak(error);
    _Exit((int)error->status);
}

static struct {
    double seconds;
    cubesum_error error;
    pthread_t thread;
    sem_t is_called_off;
    bool is_running;
} dog;

/* It counts ticks, not time, so a job that is suspended loses only one. */
static void *keep_watch(void *unused) {
    for (uint64_t ticks = 0; (double)ticks < dog.seconds * TICKS_A_SECOND; ticks++)
        if (wait_for_post(&dog.is_called_off, 1.0 / TICKS_A_SECOND))
            return unused;
    watchdog_exit(&dog.error);
}

/* If no thread can start, the call goes unguarded rather than not at all. */
void watchdog_start(int rank, double timeout_seconds, const char *doing) {
    double seconds = fmax(wait_timeout_or_default(timeout_seconds), LEAST_SECONDS);
    dog.seconds = seconds + failure_seconds_until_turn(rank);
    cubesum_error_set(&dog.error, CUBESUM_FAILED, "timed out: a peer did not answer for %g s while %s",
                      seconds, doing);
    sem_init(&dog.is_called_off, 0, 0);
    dog.is_running = pthread_create(&dog.thread, NULL, keep_watch, NULL) == 0;
}

void watchdog_stop(void) {
    sem_post(&dog.is_called_off);
    if (dog.is_running)
        pthread_join(dog.thread, NULL);
    sem_destroy(&dog.is_called_off);
}

/* MPI_Abort waits for the launcher, which may be out of reach. */
static void *exit_later(void *error) {
    sleep(LEAST_SECONDS);
    _Exit((int)((const cubesum_error *)error)->status);
}

void watchdog_abort_job(int rank, const cubesum_error *error) {
    sleep(failure_seconds_until_turn(rank));
    speak(error);
    wait_start_thread(&(pthread_t){0}, exit_later, (void *)error, NULL);
    exit_guard_lower();
    MPI_Abort(MPI_COMM_WORLD, (int)error->status);
    _Exit((int)error->status);
}
