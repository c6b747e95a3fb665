#include "nccl_own.h"

#include "nccl_link.h"

#include <stdlib.h>

/* ncclCommAbort can itself hang, and by then the job has failed anyway. */
enum { ABORT_SECONDS = 5 };

static const char starting[] = "starting NCCL";

typedef struct own_nccl {
    nccl_link link;

    union {
        ncclUniqueId id;
        uint64_t id_words[sizeof(ncclUniqueId) / sizeof(uint64_t)];
    };

    int rank, ranks;
} own_nccl;

/* If NCCL fails to start on one rank, it waits for that rank on the others. So while it starts, the ranks
 * keep telling each other over MPI how far they are. */
typedef struct startup {
    watch guard; /* of this rank's waits for NCCL */
    cubesum_comm *comm;
    double next;
    bool is_over, has_failure;
} startup;

static const double exchange_seconds = 20e-3;

typedef enum progress { STARTING, STARTED, FAILED, PROGRESS_KINDS } progress;

static cubesum_status exchange_progress(startup *self, progress own, cubesum_error *error) {
    uint64_t counts[PROGRESS_KINDS] = {0};
    counts[own] = 1;
    CUBESUM_TRY(comm_sum(self->comm, counts, PROGRESS_KINDS, error));
    self->has_failure = counts[FAILED] > 0;
    self->is_over = self->has_failure || counts[STARTING] == 0;
    self->next = wait_clock() + exchange_seconds;
    return CUBESUM_OK;
}

static cubesum_status exchange_while_starting(watch *guard, cubesum_error *error) {
    startup *self = (startup *)guard;
    if (wait_clock() >= self->next)
        CUBESUM_TRY(exchange_progress(self, STARTING, error));
    return self->has_failure ? CUBESUM_FAIL(error, CUBESUM_FAILED, "NCCL failed on a peer") : CUBESUM_OK;
}

/* Given this rank's outcome, gives that of all. */
static cubesum_status conclude(startup *self, cubesum_status status, cubesum_error *error) {
    if (self->comm->is_broken)
        return status == CUBESUM_OK ? comm_check(self->comm, error) : status;
    if (self->has_failure) /* and the rank that it came from tells why */
        status = CUBESUM_OK;
    while (!self->is_over)
        CUBESUM_TRY(exchange_progress(self, status == CUBESUM_OK ? STARTED : FAILED, error));
    return cubesum_comm_agree(self->comm, status, error);
}

/* NCCL refuses two ranks on one GPU of one host, so each rank poses as a host, reached by sockets. */
static void pose_as_own_host(const mpi_comm *comm) {
    char host[32];
    snprintf(host, sizeof host, "cubesum-rank-%d", comm->base.rank);
    setenv("NCCL_HOSTID", host, 1);
    if (comm->is_one_host) {
        setenv("NCCL_SOCKET_IFNAME", "lo", 0);
        setenv("NCCL_IB_DISABLE", "1", 0);
    }
}

static cubesum_status prepare(mpi_comm *comm, cubesum_error *error) {
    const cubesum_comm *self = &comm->base;
    own_nccl *own = comm->nccl = malloc(sizeof *own);
    if (!own)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    *own = (own_nccl){
        .link = {.owns_handle = true, .device = self->device}, .rank = self->rank, .ranks = self->ranks};
    if (comm->shares_gpus)
        pose_as_own_host(comm);
    CUBESUM_TRY(nccl_link_open(&own->link, error));
    return self->rank == 0 ? nccl_status(ncclGetUniqueId(&own->id), starting, error) : CUBESUM_OK;
}

static ncclResult_t open_handle(nccl_link *link) {
    const own_nccl *own = (own_nccl *)link;
    ncclComm_t handle;
    ncclResult_t result = ncclCommInitRank(&handle, own->ranks, own->id, own->rank);
    link->handle = result == ncclSuccess ? handle : NULL;
    return result;
}

static cubesum_status start(mpi_comm *comm, cubesum_error *error) {
    CUBESUM_TRY(cubesum_comm_agree(&comm->base, prepare(comm, error), error));
    own_nccl *own = comm->nccl;
    CUBESUM_TRY(comm_sum(&comm->base, own->id_words, sizeof own->id_words / sizeof(uint64_t), error));
    startup progress_of_all = {
        .guard = {.timeout_seconds = comm->guard.timeout_seconds, .on_pause = exchange_while_starting},
        .comm = &comm->base};
    own->link.guard = &progress_of_all.guard;
    peer_wait wait = wait_begin(&progress_of_all.guard, SLOW_NCCL_SECONDS, starting);
    cubesum_status status = nccl_link_call_aside(&own->link, open_handle, &wait, error);
    if (status == CUBESUM_OK)
        status = nccl_link_warm_up(&own->link, error);
    own->link.guard = &comm->guard;
    return conclude(&progress_of_all, status, error);
}

static ncclComm_t take_handle(nccl_link *link) {
    ncclComm_t handle = link->handle;
    link->handle = NULL;
    return handle;
}

static ncclResult_t destroy_handle(nccl_link *link) { return ncclCommDestroy(take_handle(link)); }

static ncclResult_t abort_handle(nccl_link *link) { return ncclCommAbort(take_handle(link)); }

static void end(mpi_comm *comm, bool has_failed) {
    const char *doing = "closing NCCL";
    own_nccl *own = comm->nccl;
    comm->nccl = NULL;
    if (!own || own->link.is_stuck)
        return;
    watch unguarded = {0};
    peer_wait wait = has_failed ? wait_begin(&unguarded, ABORT_SECONDS, doing)
                                : wait_begin(&comm->guard, SLOW_NCCL_SECONDS, doing);
    if (own->link.handle)
        nccl_link_call_aside(&own->link, has_failed ? abort_handle : destroy_handle, &wait, NULL);
    if (own->link.is_stuck)
        return;
    nccl_link_close(&own->link);
    free(own);
}

static nccl_link *link_of(cubesum_comm *self) { return &((mpi_comm *)self)->nccl->link; }

static cubesum_status count_waiting(cubesum_comm *self, cubesum_status status) {
    self->waited_ms += 1e3 * link_of(self)->waited_seconds;
    return status;
}

static cubesum_status sum(cubesum_comm *self, uint64_t *words, size_t count, void *stream,
                          cubesum_error *error) {
    CUBESUM_TRY(comm_check(self, error));
    return count_waiting(self, nccl_link_sum(link_of(self), words, count, stream, error));
}

static cubesum_status gather(cubesum_comm *self, void *blocks, size_t block_bytes, void *stream,
                             cubesum_error *error) {
    return count_waiting(self, nccl_link_gather(link_of(self), blocks, block_bytes, stream, error));
}

static cubesum_status exchange(cubesum_comm *self, const parcel *parcels, void *stream,
                               cubesum_error *error) {
    return count_waiting(self, nccl_link_exchange(link_of(self), parcels, stream, error));
}

cubesum_status nccl_own_start(mpi_comm *comm, cubesum_error *error) {
    cubesum_status status = start(comm, error);
    if (status != CUBESUM_OK) {
        end(comm, true);
        return status;
    }
    comm->base.name = "nccl";
    comm->base.sum_on_device = sum;
    comm->base.gather_on_device = gather;
    comm->base.exchange_on_device = exchange;
    return CUBESUM_OK;
}

void nccl_own_close(mpi_comm *comm) { end(comm, comm->base.is_broken); }
