#include "commands/commands.h"
#include "descriptors.h"
#include "exit_guard.h"
#include "output.h"
#include "resident.h"
#include "task.h"

#include <signal.h>
#include <sys/auxv.h>
#include <unistd.h>

static cubesum_status run(job *self, cubesum_error *error) {
    static cubesum_status (*const commands[])(job *, cubesum_error *) = {
        [HELP] = run_help,     [VERSION] = run_version, [PROVE] = run_prove,     [VERIFY] = run_verify,
        [ROUNDS] = run_rounds, [INSPECT] = run_inspect, [COMPILE] = run_compile, [BENCH] = run_bench,
        [PLAN] = run_plan,     [DOCTOR] = run_doctor};
    CUBESUM_TRY(commands[self->options.command](self, error));
    return flush_output(error);
}

/* OpenMP counts the cores once, as it is loaded, and idles badly with more threads than that. So a rank that
 * has moved starts afresh. Should that fail, it only runs slower. */
static void take_share_of_cores(char **arguments) {
    if (cubesum_replace_default_binding())
        execv((const char *)getauxval(AT_EXECFN), arguments); /* NOLINT(performance-no-int-to-ptr) */
}

static cubesum_status run_with_ranks(job *self, cubesum_error *error) {
    cubesum_error bad_output = {0};
    if (self->options.output)
        descriptors_check_output(self->options.output, &bad_output);
    CUBESUM_TRY(job_join(self, error));
    self->joined_bytes = resident_bytes();
    if (self->rank != 0 || bad_output.status == CUBESUM_OK)
        return run(self, error);
    *error = bad_output;
    return error->status;
}

static bool needs_no_ranks(command_id command) {
    return command == HELP || command == VERSION || command == INSPECT;
}

int main(int argument_count, char **arguments) {
    descriptors_reserve_standard();
    job self = {.started = milliseconds_now()};
    cubesum_error error = {0};
    cubesum_status status = parse_options(&self.options, argument_count, arguments, &error);
    bool is_local = status != CUBESUM_OK || needs_no_ranks(self.options.command);
    if (!self.options.runs_alone) {
        /* Rank 0 answers, and its status is the job's. A failure here could have it killed before that. */
        if (is_local && task_repeats_rank_0())
            return CUBESUM_OK;
        take_share_of_cores(arguments);
    }
    /* A closed pipe or a file size limit is then an error from write, with a message and a clean-up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    exit_guard_raise();
    if (status == CUBESUM_OK)
        status = is_local ? run(&self, &error) : run_with_ranks(&self, &error);
    status = job_leave(&self, status, &error);
    exit_guard_lower();
    /* This may go on compiling for the next run, so it comes when nobody waits for a result or a rank. */
    cubesum_context_destroy(self.context);
    return (int)status;
}
