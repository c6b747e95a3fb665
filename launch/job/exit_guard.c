#include "exit_guard.h"

#include "launch/base/failure.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* The dynamic linker gives libraries the program's definition of such a function. */
#define INTERPOSED __attribute__((visibility("default")))

static _Atomic pid_t guarded_process; /* not a child that a library forks */
static const char *_Atomic explanation;

static bool is_guarded(void) { return guarded_process == getpid(); }

static void explain_once(void) {
    const char *message = atomic_exchange(&explanation, NULL);
    cubesum_error error;
    cubesum_error_set(&error, CUBESUM_FAILED, "%s", message ? message : "MPI or OpenMP ended the process");
    if (message)
        error_print(&error);
    failure_print_json_in_turn(&error);
}

static void fail_if_guarded(void) {
    if (!is_guarded())
        return;
    explain_once();
    _Exit(CUBESUM_FAILED);
}

/* No error handler can be set before MPI has started, and Open MPI's way out runs none of exit's. */
INTERPOSED void _exit(int status) { /* NOLINT(bugprone-reserved-identifier) */
    fail_if_guarded();
    _Exit(status);
}

typedef int pmix_abort(int status, const char *message, void *processes, size_t process_count);
INTERPOSED pmix_abort PMIx_Abort;

/* Once it has reached the launcher, Open MPI first tells that which status to end the job with. */
int PMIx_Abort(int status, const char *message, void *processes, size_t process_count) {
    if (is_guarded()) {
        explain_once();
        status = CUBESUM_FAILED;
    }
    pmix_abort *real = (pmix_abort *)dlsym(RTLD_NEXT, "PMIx_Abort");
    if (!real)
        _Exit(status);
    return real(status, message, processes, process_count);
}

void exit_guard_raise(void) {
    guarded_process = getpid();
    atexit(fail_if_guarded);
}

void exit_guard_lower(void) { guarded_process = 0; }

void exit_guard_explain(const char *message) { explanation = message; }
