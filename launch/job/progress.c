#include "progress.h"

#include "comm/transport/wait.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_MS = 1000, REFRESH_MS = 200, LINE_BYTES = 48 };

/* The gaps in a log double from the first to the longest. */
enum { FIRST_GAP_SECONDS = 5, LONGEST_GAP_SECONDS = 60 };

static struct {
    pthread_mutex_t lock;
    double started; /* as wait_clock gives it */
    const char *step;
    char work[LINE_BYTES]; /* empty between two pieces */

    bool is_on_terminal, is_drawn;
    double next_drawing;

    bool has_logger;
    pthread_t logger;
    sem_t is_over;
} shown = {.lock = PTHREAD_MUTEX_INITIALIZER, .step = "working"};

static bool has_terminal(pid_t process) {
    char path[64], target[16] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%d", (int)process, STDERR_FILENO);
    return readlink(path, target, sizeof target - 1) > 0 &&
           (strstr(target, "/dev/pts/") == target || strstr(target, "/dev/tty") == target);
}

/* It has a thread, so that work which reports nothing, or is stuck, shows in the log too. */
static void *keep_log(void *unused) {
    for (double gap = FIRST_GAP_SECONDS; !wait_for_post(&shown.is_over, gap);) {
        char text[LINE_BYTES];
        pthread_mutex_lock(&shown.lock);
        snprintf(text, sizeof text, "%s", shown.work[0] ? shown.work : shown.step);
        pthread_mutex_unlock(&shown.lock);
        double seconds = wait_clock() - shown.started;
        fprintf(stderr, "[%.0f s] %s\n", seconds, text);
        gap = fmin(seconds, LONGEST_GAP_SECONDS);
    }
    return unused;
}

void progress_start(bool is_under_launcher) {
    shown.started = wait_clock();
    shown.next_drawing = shown.started + QUIET_MS / 1e3;
    /* A launcher passes standard error on through a pipe, so its own counts. */
    shown.is_on_terminal = isatty(STDERR_FILENO) || (is_under_launcher && has_terminal(getppid()));
    sem_init(&shown.is_over, 0, 0);
    shown.has_logger =
        !shown.is_on_terminal && wait_start_thread(&shown.logger, keep_log, NULL, NULL) == CUBESUM_OK;
}

void progress_stop(void) {
    progress_clear();
    if (!shown.has_logger)
        return;
    sem_post(&shown.is_over);
    pthread_join(shown.logger, NULL);
    shown.has_logger = false;
}

static void draw(void) {
    bool has_work = shown.work[0];
    if (has_work ? wait_clock() < shown.next_drawing : !shown.is_drawn)
        return;
    fprintf(stderr, "\r%-*s\r", LINE_BYTES, shown.work);
    shown.is_drawn = has_work;
    if (has_work)
        shown.next_drawing = wait_clock() + REFRESH_MS / 1e3;
}

void progress_show(void *unused, const char *doing, double fraction_done) {
    (void)unused;
    pthread_mutex_lock(&shown.lock);
    shown.work[0] = '\0';
    if (fraction_done < 1)
        snprintf(shown.work, sizeof shown.work, "%s %d%%", doing, (int)(100 * fraction_done));
    if (shown.is_on_terminal)
        draw();
    pthread_mutex_unlock(&shown.lock);
}

void progress_enter(const char *step) {
    pthread_mutex_lock(&shown.lock);
    shown.step = step;
    pthread_mutex_unlock(&shown.lock);
}
