#include "resident.h"

#include "launch/base/failure.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* The limit leaves out 64 MiB for the runtime, the threads and the readers' buffers, or more if those need
 * it. The last 8 are for what the process may touch between two looks. */
enum { LEAST_FREE_BYTES = 56 << 20, BUFFER_BYTES = 32 << 20, THREAD_BYTES = 256 << 10 };

enum { POLL_MICROSECONDS = 2000 };

size_t resident_bytes(void) {
    char line[128] = "", *second = line;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (read(file, line, sizeof line - 1) > 0)
        strtoull(line, &second, 10);
    close(file);
    return strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

static size_t limit_bytes, most_bytes;

static void stand_still(int unused) {
    (void)unused;
    for (;;)
        pause();
}

static void halt_other_threads(void) {
    signal(SIGRTMIN, stand_still);
    struct dirent **threads;
    for (int i = scandir("/proc/self/task", &threads, NULL, NULL); i-- > 0;) {
        pid_t thread = (pid_t)strtol(threads[i]->d_name, NULL, 10);
        if (thread > 0 && thread != gettid())
            tgkill(getpid(), thread, SIGRTMIN);
    }
}

/* A rank that waits for its turn must not go on growing meanwhile. */
static void *watch_memory(void *unused) {
    (void)unused;
    while (resident_bytes() <= most_bytes)
        usleep(POLL_MICROSECONDS);
    cubesum_error error;
    cubesum_error_set(&error, CUBESUM_FAILED,
                      "the statement, with the work on it, takes more than the memory limit of %.2f MiB",
                      (double)limit_bytes / (1 << 20));
    error_print(&error);
    halt_other_threads();
    failure_print_json_in_turn(&error);
    _Exit(CUBESUM_FAILED);
}

void resident_keep_to(size_t limit, int threads) {
#ifdef __SANITIZE_ADDRESS__ /* which keeps freed memory resident */
    return;
#endif
    size_t free_bytes = resident_bytes() + BUFFER_BYTES + (size_t)threads * THREAD_BYTES;
    limit_bytes = limit;
    most_bytes = limit + (free_bytes > LEAST_FREE_BYTES ? free_bytes : LEAST_FREE_BYTES);
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, watch_memory, NULL) == 0)
        pthread_detach(watcher);
}
