#include "job.h"

#include "engine/runtime/usage.h"
#include "exit_guard.h"
#include "watchdog.h"

#include <errno.h>
#include <stdlib.h>

/* What a launcher has told this process, through the environment. Its children inherit that too. */
typedef struct launched_task {
    int rank;        /* -1 without a launcher */
    bool has_others; /* or else it may be the launcher's only task */
} launched_task;

static long number_in(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static launched_task task_from_environment(void) {
    long step_tasks = number_in("SLURM_STEP_NUM_TASKS", 1);

    /* One launcher can run under another, so the inner ones come first. */
    const struct {
        long rank, least_tasks;
    } launchers[] = {
        {number_in("OMPI_COMM_WORLD_RANK", -1), number_in("OMPI_COMM_WORLD_SIZE", 1)},
        {number_in("PMI_RANK", -1), number_in("PMI_SIZE", step_tasks)},
        /* MPICH's -pmi-port tells only of this host's tasks. One that tells nothing may have several. */
        {number_in("PMI_ID", -1), number_in("MPI_LOCALNRANKS", 2)},
        {number_in("PMIX_RANK", -1), step_tasks},
        {step_tasks > 1 ? number_in("SLURM_PROCID", 0) : -1, step_tasks},
    };

    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++)
        if (launchers[i].rank >= 0)
            return (launched_task){(int)launchers[i].rank,
                                   launchers[i].rank > 0 || launchers[i].least_tasks > 1};
    return (launched_task){.rank = -1};
}

/* Only Open MPI says what it started. A script that it started may call the program on any of its ranks. */
bool job_repeats_rank_0(void) {
    const char *command = getenv("OMPI_COMMAND");
    return command && strcmp(basename(command), program_invocation_short_name) == 0 &&
           number_in("OMPI_NUM_APP_CTX", 0) == 1 && number_in("OMPI_COMM_WORLD_RANK", 0) > 0;
}

/* The heartbeat's thread ends the job at once, whatever the main thread is busy with. */
static void on_failure(void *self, const cubesum_error *failure) {
    watchdog_abort_job(((job *)self)->rank, failure);
}

#define TO_RUN_ALONE "to run alone, as from inside another job, give --comm none"

static cubesum_status start_mpi(job *self, cubesum_error *error) {
    static const char failure[] = "MPI did not start: it starts once in each task of a launcher, and srun "
                                  "needs --mpi=pmix; " TO_RUN_ALONE;
    watchdog_start(self->rank, self->options.timeout_seconds, "MPI was starting; " TO_RUN_ALONE);
    exit_guard_explain(failure);
    int provided;
    self->runs_mpi = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided) == MPI_SUCCESS;
    exit_guard_explain(NULL);
    watchdog_stop();
    self->rank = 0; /* with no peers to speak for it, a process reports its own error */
    if (!self->runs_mpi)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s", failure);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &self->rank);
    return CUBESUM_OK;
}

/* Where MPI cannot reach the launcher, it may start each task as a job of its own. */
static cubesum_status check_all_joined(launched_task task, cubesum_error *error) {
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > 1 || !task.has_others)
        return CUBESUM_OK;
    cubesum_error_set(
        error, CUBESUM_INVALID,
        "MPI did not join the launcher's tasks: use srun --mpi=pmix, or this MPI's mpirun; " TO_RUN_ALONE);
    error->shared = true; /* among the one rank that there is */
    return CUBESUM_INVALID;
}

static void end_mpi(job *self) {
    watchdog_start(self->rank, self->options.timeout_seconds, "MPI was ending");
    MPI_Finalize();
    watchdog_stop();
    self->runs_mpi = false;
}

/* Two commands go on without the GPU that was asked for: one reports it, and the other assumes one. */
static cubesum_backend backend_to_join(const options *chosen) {
    bool may_lack_gpu = chosen->command == DOCTOR || chosen->command == PLAN;
    return may_lack_gpu && chosen->backend == CUBESUM_BACKEND_CUDA ? CUBESUM_BACKEND_AUTO : chosen->backend;
}

cubesum_status job_join(job *self, cubesum_error *error) {
    const options *chosen = &self->options;
    launched_task task = task_from_environment();
    if (chosen->comm == COMM_NONE || (task.rank < 0 && chosen->comm == CUBESUM_TRANSPORT_AUTO))
        return CUBESUM_OK;
    self->rank = task.rank < 0 ? 0 : task.rank;
    CUBESUM_TRY(start_mpi(self, error));
    CUBESUM_TRY(check_all_joined(task, error));
    cubesum_mpi_options wanted = {.size = sizeof wanted,
                                  .backend = backend_to_join(chosen),
                                  .transport = (cubesum_transport)chosen->comm,
                                  .timeout_seconds = chosen->timeout_seconds,
                                  .may_bind = true,
                                  .on_failure = on_failure,
                                  .user = self};
    if (options_have_key_alone(chosen)) {
        wanted.backend = CUBESUM_BACKEND_CPU;
        wanted.transport = CUBESUM_TRANSPORT_MPI;
    }
    return cubesum_comm_create_mpi(&self->comm, MPI_COMM_WORLD, &wanted, error);
}

void job_abort(job *self, const cubesum_error *error) {
    staged_file_finish(&self->output, error->status, NULL);
    if (!self->runs_mpi)
        watchdog_exit(error);
    cubesum_error named;
    cubesum_error_set(&named, error->status, "rank %d: %s", self->rank, error->message);
    watchdog_abort_job(self->rank, &named);
}

cubesum_status job_leave(job *self, cubesum_status status, cubesum_error *error) {
    if (self->comm)
        status = cubesum_comm_agree(self->comm, status, error);
    if (self->runs_mpi && status != CUBESUM_OK && !error->shared)
        job_abort(self, error);
    if (self->context)
        context_leave_ranks(self->context);
    cubesum_comm_destroy(self->comm);
    self->comm = NULL;
    /* Only now, as the heartbeat can no longer end the job with a message of its own. */
    if (status != CUBESUM_OK && self->rank == 0 && !self->has_reported)
        error_print(error);
    self->has_reported |= status != CUBESUM_OK;
    if (self->runs_mpi)
        end_mpi(self);
    return status;
}
