#include "commands/commands.h"
#include "output.h"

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

int main(int argument_count, char **arguments) {
    take_share_of_cores(arguments);
    /* A closed pipe or a file size limit is then an error from write, with a message and a clean-up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    job self = {.started = milliseconds_now()};
    cubesum_error error = {0};
    cubesum_status usage = parse_options(&self.options, argument_count, arguments, &error);
    if (usage != CUBESUM_OK)
        self.options = (options){.command = HELP};
    /* Even a usage error joins the other ranks, so that they end together and with one message. */
    cubesum_status status = job_join(&self, &error);
    self.joined_bytes = resident_bytes();
    if (status == CUBESUM_OK)
        status = usage == CUBESUM_OK ? run(&self, &error) : usage;
    status = job_leave(&self, status, &error);
    /* This may go on compiling for the next run, so it comes when nobody waits for a result or a rank. */
    cubesum_context_destroy(self.context);
    return (int)status;
}
