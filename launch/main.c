#include "base/failure.h"
#include "comm/transport/wait.h"
#include "commands/commands.h"
#include "job/cores.h"
#include "job/exit_guard.h"
#include "job/launched.h"
#include "job/progress.h"
#include "job/resident.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static job self;

static void give_up(const cubesum_error *error) { job_abort(&self, error); }

static cubesum_status run(cubesum_error *error) {
    static command *const commands[COMMANDS] = {[PROVE] = command_prove,
                                                [CHECK] = command_check,
                                                [KEYGEN] = command_keygen,
                                                [VERIFY] = command_verify,
                                                [ROUNDS] = command_rounds,
                                                [INSPECT] = command_inspect,
                                                [COMPILE] = command_compile,
                                                [BENCH] = command_bench,
                                                [PLAN] = command_plan,
                                                [DOCTOR] = command_doctor,
                                                [OPENVM_PROVE] = command_openvm_prove,
                                                [OPENVM_IMPORT] = command_openvm_import,
                                                [OPENVM_BENCH] = command_openvm_bench};
    if (self.options.command == HELP)
        options_print_help(self.options.operands);
    else if (self.options.command == VERSION)
        printf("cubesum %s\n", cubesum_version());
    else
        CUBESUM_TRY(commands[self.options.command](&self, error));
    return output_flush(error);
}

/* The next file to be opened would take the number of a closed standard stream, and get what is printed. So
 * each gets a stand-in that can be neither read nor written. */
static void reserve_standard_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/", O_PATH); /* takes the lowest free number */
}

static cubesum_status run_with_ranks(cubesum_error *error) {
    cubesum_error bad_output = {0};
    if (self.options.output)
        staged_file_check_descriptors(self.options.output, &bad_output);
    CUBESUM_TRY(job_join(&self, error));
    if (self.rank == 0)
        progress_start(self.runs_mpi);
    self.joined_bytes = resident_bytes();
    if (self.rank != 0 || bad_output.status == CUBESUM_OK)
        return run(error);
    *error = bad_output;
    return error->status;
}

int main(int argument_count, char **arguments) {
    reserve_standard_streams();
    memory_start(give_up);
    self.started = milliseconds_now();
    cubesum_error error = {0};
    cubesum_status status = options_parse(&self.options, argument_count, arguments, &error);
    command_id id = self.options.command;
    bool is_local = status != CUBESUM_OK || id == HELP || id == VERSION || id == INSPECT;
    /* Rank 0 answers, and its status is the job's. A failure here could have it killed before that. */
    if (is_local && self.options.comm != COMM_NONE && launched_to_repeat_rank_0())
        return CUBESUM_OK;
    if (self.options.json)
        failure_ask_for_json(id == VERIFY);
    self.is_crowded = !is_local && cores_settle(&self.options, arguments);
    /* A closed pipe or a file size limit is then an error from write, with a message and a clean-up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    exit_guard_raise();
    if (status == CUBESUM_OK)
        status = is_local ? run(&error) : run_with_ranks(&error);
    cubesum_proof_destroy(self.proof);
    cubesum_key_destroy(self.key);
    cubesum_key_destroy(self.derived_key);
    free(self.repeats);
    statement_file_close(&self.input);
    status = job_leave(&self, status, &error);
    exit_guard_lower();
    /* This may go on compiling for the next run, so it comes when nobody waits for a result or a rank. */
    cubesum_context_destroy(self.context);
    options_close(&self.options);
    if (wait_has_abandoned_thread()) { /* NCCL and CUDA would be torn down under it */
        fflush(NULL);
        _Exit((int)status);
    }
    return (int)status;
}
