#include "job.h"

#include "engine/runtime/usage.h"
#include "exit_guard.h"
#include "launch/base/failure.h"
#include "launched.h"
#include "progress.h"
#include "watchdog.h"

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
    launched_task task = launched_as();
    if (chosen->comm == COMM_NONE || (task.rank < 0 && chosen->comm == CUBESUM_TRANSPORT_AUTO))
        return CUBESUM_OK;
    self->rank = task.rank < 0 ? 0 : task.rank;
    /* Tasks that MPI does not join each fail by themselves, and the first one's result is the job's. */
    failure_hold_back_json(task.rank > 0);
    CUBESUM_TRY(start_mpi(self, error));
    CUBESUM_TRY(check_all_joined(task, error));
    failure_hold_back_json(false);
    failure_set_rank(self->rank);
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
    CUBESUM_TRY(cubesum_comm_create_mpi(&self->comm, MPI_COMM_WORLD, &wanted, error));
    self->comm->shares_cores |= self->is_crowded && self->comm->backend == CUBESUM_BACKEND_CPU;
    self->comm->waited_ms = 0;
    return CUBESUM_OK;
}

double job_take_waited_ms(job *self) {
    if (!self->comm)
        return 0;
    double waited_ms = self->comm->waited_ms;
    self->comm->waited_ms = 0;
    return waited_ms;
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
    progress_stop();
    /* Only now, as the heartbeat can no longer end the job with a message of its own. */
    if (status != CUBESUM_OK && self->rank == 0 && !self->has_reported)
        failure_print(error);
    self->has_reported |= status != CUBESUM_OK;
    if (self->runs_mpi)
        end_mpi(self);
    return status;
}
