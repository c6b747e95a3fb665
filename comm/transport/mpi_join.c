/* Making and ending a communicator over MPI. */
#include "arguments.h"
#include "heartbeat.h"
#include "mpi_place.h"
#include "nccl_own.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_WORDS = 1 << 17 };

/* Until the heartbeat runs, a slow peer looks like a dead one, and connecting takes a while. */
enum { LEAST_JOINING_SECONDS = 5 };

/* Says whether the memory may go. That of a broken communicator may not: MPI cannot cancel a collective, and
 * may still be writing to it. */
static bool leave(mpi_comm *comm) {
    nccl_own_close(comm);
    heartbeat_destroy(comm);
    if (comm->base.is_broken)
        return false;
    if (comm->ranks != MPI_COMM_NULL)
        MPI_Comm_free(&comm->ranks);
    free(comm->mailboxes);
    return true;
}

static void destroy(cubesum_comm *self) {
    if (leave((mpi_comm *)self))
        free(self);
}

static void report(cubesum_comm *self, const cubesum_error *failure) {
    mpi_comm *comm = (mpi_comm *)self;
    if (comm->heartbeat)
        heartbeat_report(comm->heartbeat, failure);
}

static cubesum_status read_options(cubesum_mpi_options *chosen, const cubesum_mpi_options *options,
                                   cubesum_error *error) {
    if (!options)
        return CUBESUM_OK;
    CUBESUM_TRY(check_size(options, sizeof *options, "cubesum_mpi_options", error));
    if ((unsigned)options->backend > CUBESUM_BACKEND_CUDA ||
        (unsigned)options->transport > CUBESUM_TRANSPORT_NCCL || !(options->timeout_seconds >= 0))
        return INVALID(error, "the back end, transport or timeout is out of range");
    *chosen = *options;
    return CUBESUM_OK;
}

static cubesum_status duplicate(mpi_comm *comm, MPI_Comm ranks, cubesum_error *error) {
    const char *doing = "joining the ranks";
    CUBESUM_TRY(mpi_status(MPI_Comm_rank(ranks, &comm->base.rank), doing, error));
    CUBESUM_TRY(mpi_status(MPI_Comm_size(ranks, &comm->base.ranks), doing, error));
    if (comm->base.ranks > MAX_RANKS)
        return INVALID(error, "a job has at most %d ranks", MAX_RANKS);
    MPI_Request request;
    CUBESUM_TRY(mpi_status(MPI_Comm_idup(ranks, &comm->ranks, &request), doing, error));
    CUBESUM_TRY(comm_break_on(&comm->base, mpi_await(comm, &request, doing, error)));
    return mpi_status(MPI_Comm_set_errhandler(comm->ranks, MPI_ERRORS_RETURN), doing, error);
}

/* Ends in the first agreement, which compares versions, and shares `status` and this rank's other failures.
 */
static cubesum_status join(mpi_comm *comm, MPI_Comm ranks, const cubesum_mpi_options *options,
                           cubesum_status status, cubesum_error *error) {
    comm->base = (cubesum_comm){
        .name = "mpi", .sum = mpi_sum, .exchange = mpi_exchange, .report = report, .destroy = destroy};
    comm->ranks = MPI_COMM_NULL;
    if (status == CUBESUM_OK)
        status = read_options(&comm->options, options, error);
    double timeout = comm->options.timeout_seconds = wait_timeout_or_default(comm->options.timeout_seconds);
    comm->guard.timeout_seconds = timeout > LEAST_JOINING_SECONDS ? timeout : LEAST_JOINING_SECONDS;
    CUBESUM_TRY(duplicate(comm, ranks, error));
    int thread_level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&thread_level);
    if (status == CUBESUM_OK && comm->base.ranks > 1 && thread_level == MPI_THREAD_MULTIPLE)
        status = heartbeat_create(comm, error);
    return cubesum_comm_agree(&comm->base, status, error);
}

/* All ranks take rank 0's timeout, as it sets the pace of the beats. They beat only if all can. */
static cubesum_status agree_on_options(mpi_comm *comm, cubesum_error *error) {
    enum { TIMEOUT_BITS, HEARTBEATS, TRANSPORTS, WORDS = TRANSPORTS + CUBESUM_TRANSPORT_NCCL + 1 };

    uint64_t terms[WORDS] = {[HEARTBEATS] = comm->heartbeat != NULL}, ranks = (uint64_t)comm->base.ranks;
    uint64_t *own_transport = &terms[TRANSPORTS + comm->options.transport];
    *own_transport = 1;
    if (comm->base.rank == 0)
        memcpy(&terms[TIMEOUT_BITS], &comm->options.timeout_seconds, sizeof(double));
    CUBESUM_TRY(comm_sum(&comm->base, terms, WORDS, error));
    memcpy(&comm->guard.timeout_seconds, &terms[TIMEOUT_BITS], sizeof(double));
    if (terms[HEARTBEATS] == ranks)
        heartbeat_start(comm->heartbeat);
    else
        heartbeat_destroy(comm);
    if (*own_transport != ranks)
        return INVALID(error, "the ranks disagree: they ask for different transports");
    return CUBESUM_OK;
}

static cubesum_status choose_transport(mpi_comm *comm, cubesum_error *error) {
    cubesum_comm *self = &comm->base;
    bool suits_nccl = self->backend == CUBESUM_BACKEND_CUDA && self->ranks > 1 && !comm->shares_gpus;
    if (comm->options.transport == CUBESUM_TRANSPORT_NCCL)
        return nccl_own_start(comm, error);
    if (comm->options.transport == CUBESUM_TRANSPORT_MPI || !suits_nccl)
        return CUBESUM_OK;
    if (nccl_own_start(comm, &comm->nccl_failure) == CUBESUM_OK)
        return CUBESUM_OK;
    if (!comm->nccl_failure.shared) {
        *error = comm->nccl_failure;
        return error->status;
    }
    self->nccl_failure = comm->nccl_failure.message;
    return CUBESUM_OK;
}

static cubesum_status set_up(mpi_comm *comm, cubesum_error *error) {
    cubesum_comm *self = &comm->base;
    CUBESUM_TRY(cubesum_comm_agree(self, agree_on_options(comm, error), error));
    CUBESUM_TRY(cubesum_comm_agree(self, mpi_place_rank(comm, error), error));
    return cubesum_comm_agree(self, choose_transport(comm, error), error);
}

/* A rank without memory still tells its peers. Its chunk is static because MPI may write to it late; should
 * two threads ever meet there, the check word fails, and so do both calls, as they would anyway. */
static cubesum_status decline(MPI_Comm ranks, cubesum_error *error) {
    static uint64_t chunk[LONGEST_AGREEMENT_WORDS + 1];
    mpi_comm stand_in = {.chunk_words = LONGEST_AGREEMENT_WORDS, .chunk = chunk};
    cubesum_status status =
        join(&stand_in, ranks, NULL, CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory"), error);
    leave(&stand_in);
    return status;
}

cubesum_status cubesum_comm_create_mpi(cubesum_comm **comm, MPI_Comm ranks,
                                       const cubesum_mpi_options *options, cubesum_error *error) {
    int has_started = 0, has_ended = 0;
    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    if (!comm || !has_started || has_ended || ranks == MPI_COMM_NULL)
        return INVALID(error, "MPI must be running, and neither communicator null");
    *comm = NULL;
    CUBESUM_TRY(check_core_version(error));
    cubesum_error unreported;
    error = error ? error : &unreported;
    mpi_comm *created = malloc(sizeof *created + (CHUNK_WORDS + 1) * sizeof(uint64_t));
    if (!created)
        return decline(ranks, error);
    *created = (mpi_comm){.chunk_words = CHUNK_WORDS, .chunk = (uint64_t *)(created + 1)};
    cubesum_status status = join(created, ranks, options, CUBESUM_OK, error);
    if (status == CUBESUM_OK)
        status = set_up(created, error);
    if (status == CUBESUM_OK)
        *comm = &created->base;
    else
        destroy(&created->base);
    return status;
}
