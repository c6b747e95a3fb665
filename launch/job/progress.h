/* How far a long run has come, on standard error. A terminal gets one line that is redrawn, and a log gets a
 * new line now and then. Only rank 0 starts it; without that, the other calls show nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void progress_start(bool is_under_launcher);
void progress_stop(void);

/* A context's callback. With a fraction of 1 the work is done, and the terminal's line is gone. */
void progress_show(void *unused, const char *doing, double fraction_done);

/* Before a line is printed. */
static inline void progress_clear(void) { progress_show(NULL, "", 1); }

/* The step that a log names between such pieces of work. The text must last. */
void progress_enter(const char *step);
