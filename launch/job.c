#include "job.h"

#include "engine/usage.h"
#include "give_up.h"

#include <stdlib.h>
#include <time.h>

double milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static long environment_number(const char *name, long otherwise) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

/* The rank that a launcher gave this process, or -1. Without one, starting MPI would only cost time. */
static int launcher_rank(void) {
    long rank =
        environment_number("SLURM_STEP_NUM_TASKS", 1) > 1 ? environment_number("SLURM_PROCID", 0) : -1;
    rank = environment_number("PMI_RANK", rank);
    rank = environment_number("PMIX_RANK", rank);
    return (int)environment_number("OMPI_COMM_WORLD_RANK", rank);
}

/* The heartbeat's thread ends the job at once, whatever the main thread is busy with. */
static void on_failure(void *self, const cubesum_error *verdict) { abort_job(((job *)self)->rank, verdict); }

/* Where MPI cannot reach the launcher, it may start each task as a job of its own. */
static bool has_joined_all_tasks(void) {
    long tasks = environment_number("PMI_SIZE", environment_number("SLURM_STEP_NUM_TASKS", 1));
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return ranks > 1 || environment_number("OMPI_COMM_WORLD_SIZE", tasks) <= 1;
}

static cubesum_status start_mpi(job *self, cubesum_error *error) {
    /* Otherwise NCCL connects inside its first collectives, where a lost peer would block it for ever. */
    setenv("NCCL_RUNTIME_CONNECT", "0", 0);
    watchdog guard;
    watchdog_start(&guard, self->rank, self->options.timeout_seconds, "MPI was starting");
    int provided;
    self->runs_mpi = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided) == MPI_SUCCESS;
    watchdog_stop(&guard);
    if (!self->runs_mpi)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "MPI did not start");
    if (!has_joined_all_tasks()) {
        cubesum_error_set(error, CUBESUM_INVALID,
                          "MPI did not join the launcher's tasks: use srun --mpi=pmix, or this MPI's mpirun");
        error->shared = true; /* every task comes to it, and the launcher's first one tells */
        return CUBESUM_INVALID;
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &self->rank);
    return CUBESUM_OK;
}

static void end_mpi(job *self) {
    watchdog guard;
    watchdog_start(&guard, self->rank, self->options.timeout_seconds, "MPI was ending");
    MPI_Finalize();
    watchdog_stop(&guard);
    self->runs_mpi = false;
}

/* Two commands go on without the GPU that was asked for: one reports it, and the other assumes one. */
static cubesum_backend backend_to_join(const options *chosen) {
    bool may_lack_gpu = chosen->command == DOCTOR || chosen->command == PLAN;
    return may_lack_gpu && chosen->backend == CUBESUM_BACKEND_CUDA ? CUBESUM_BACKEND_AUTO : chosen->backend;
}

cubesum_status job_join(job *self, cubesum_error *error) {
    const options *chosen = &self->options;
    int rank = launcher_rank();
    bool computes = chosen->command != HELP && chosen->command != VERSION && chosen->command != INSPECT;
    if (rank < 0 && (!computes || chosen->transport == CUBESUM_TRANSPORT_AUTO))
        return CUBESUM_OK;
    self->rank = rank < 0 ? 0 : rank;
    CUBESUM_TRY(start_mpi(self, error));
    cubesum_mpi_options wanted = {.size = sizeof wanted,
                                  .backend = computes ? backend_to_join(chosen) : CUBESUM_BACKEND_CPU,
                                  .transport = computes ? chosen->transport : CUBESUM_TRANSPORT_AUTO,
                                  .timeout_seconds = chosen->timeout_seconds,
                                  .may_bind = true,
                                  .on_failure = on_failure,
                                  .user = self};
    return cubesum_comm_create_mpi(&self->comm, MPI_COMM_WORLD, &wanted, error);
}

cubesum_status job_leave(job *self, cubesum_status status, cubesum_error *error) {
    if (self->comm)
        status = cubesum_comm_agree(self->comm, status, error);
    if (self->runs_mpi && status != CUBESUM_OK && !error->shared) {
        cubesum_error named;
        cubesum_error_set(&named, status, "rank %d: %s", self->rank, error->message);
        abort_job(self->rank, &named);
    }
    if (self->context)
        cubesum_internal_leave_ranks(self->context);
    cubesum_comm_destroy(self->comm);
    self->comm = NULL;
    /* Only now, as the heartbeat can no longer end the job with a message of its own. */
    if (status != CUBESUM_OK && self->rank == 0 && !self->has_reported)
        print_error(error);
    self->has_reported |= status != CUBESUM_OK;
    if (self->runs_mpi)
        end_mpi(self);
    return status;
}
