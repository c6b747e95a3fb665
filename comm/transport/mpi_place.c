#include "mpi_place.h"

#include "comm/topology/launcher.h"
#include "comm/topology/placement.h"
#include "cubesum/callbacks.h"

#include <stdlib.h>

typedef struct placing {
    mpi_comm *comm;
    rank_topology *seen; /* by each rank */
    hwloc_topology_t topology;
    placement own;
} placing;

/* Collective. Fails on all ranks if one lacks memory. */
static cubesum_status agree_on_memory(cubesum_comm *comm, bool has_memory, cubesum_error *error) {
    return cubesum_comm_agree(
        comm, has_memory ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory"), error);
}

/* A move that the system refuses only costs speed. */
static cubesum_status move_to_place(placing *self, cubesum_error *error) {
    cubesum_comm *base = &self->comm->base;
    placement *own = &self->own;
    CUBESUM_TRY(agree_on_memory(
        base, placement_find(own, self->seen, base->ranks, base->rank, self->topology), error));
    if (self->seen[base->rank].may_move && sched_setaffinity(0, sizeof own->cpus, &own->cpus) == 0)
        topology_prefer_memory_near(self->topology, &own->cpus);
    base->cores = own->threads;
    base->shares_cores = own->shares_cores;
    base->host_ranks = own->host_ranks;
    base->gpu_ranks = own->gpu_ranks;
    self->comm->is_one_host = own->host_ranks == base->ranks;
    return CUBESUM_OK;
}

/* `comm->fallback` has the reason. */
static cubesum_status take_cpu(mpi_comm *comm, cubesum_error *error) {
    comm->base.backend = CUBESUM_BACKEND_CPU;
    if (comm->options.backend == CUBESUM_BACKEND_CUDA || comm->options.transport == CUBESUM_TRANSPORT_NCCL)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "no usable GPU: %s", comm->fallback);
    if (comm->options.backend == CUBESUM_BACKEND_AUTO)
        comm->base.fallback = comm->fallback;
    return CUBESUM_OK;
}

static cubesum_status sum_of_one_rank(void *user, uint64_t *words, size_t count, cubesum_error *error) {
    (void)user, (void)words, (void)count, (void)error;
    return CUBESUM_OK;
}

/* The back end is in the core library, which tries it on the GPU of any communicator that it makes. */
static cubesum_status try_gpu(uint64_t *is_old, int device, cubesum_error *error) {
    cubesum_comm_callbacks alone = {
        .size = sizeof alone, .ranks = 1, .device = device, .sum = sum_of_one_rank};
    cubesum_comm *trial;
    cubesum_status status = cubesum_comm_create_callbacks(&trial, &alone, error);
    error->shared = false; /* among the one rank of the trial at most */
    CUBESUM_TRY(status);
    *is_old = trial->has_old_gpu;
    if (trial->fallback)
        status = CUBESUM_FAIL(error, CUBESUM_FAILED, "%s", trial->fallback);
    cubesum_comm_destroy(trial);
    return status;
}

/* If the back end does not start on some rank's GPU, all are placed anew as if they saw none. */
static cubesum_status take_gpu(placing *self, cubesum_error *error) {
    mpi_comm *comm = self->comm;
    cubesum_comm *base = &comm->base;
    base->backend = CUBESUM_BACKEND_CUDA;
    base->device = self->seen[base->rank].gpus[self->own.gpu].ordinal;

    /* A rank places only its own host, and so must hear of the GPUs that were taken elsewhere. */
    enum { SHARED_GPUS, OLD_GPUS, COUNTS };

    uint64_t counts[COUNTS] = {[SHARED_GPUS] = base->gpu_ranks > 1};
    cubesum_error cause;
    cubesum_status trial = try_gpu(&counts[OLD_GPUS], base->device, &cause);
    base->has_unusable_gpu = trial != CUBESUM_OK;
    if (cubesum_comm_agree(base, trial, &cause) == CUBESUM_OK) {
        CUBESUM_TRY(comm_sum(base, counts, COUNTS, error));
        comm->shares_gpus = counts[SHARED_GPUS] > 0;
        base->has_old_gpu = counts[OLD_GPUS] > 0;
        return CUBESUM_OK;
    }
    if (!cause.shared)
        return (*error = cause).status;
    snprintf(comm->fallback, sizeof comm->fallback, "%.255s", cause.message);
    for (int rank = 0; rank < base->ranks; rank++)
        self->seen[rank].gpu_count = 0;
    CUBESUM_TRY(move_to_place(self, error));
    return take_cpu(comm, error);
}

/* The GPU is tried after the move, so that the driver's threads and memory are near it. */
static cubesum_status place(placing *self, cubesum_error *error) {
    mpi_comm *comm = self->comm;
    rank_topology *own = &self->seen[comm->base.rank];
    const char *why_no_gpu;
    self->topology = topology_probe(own, comm->options.backend != CUBESUM_BACKEND_CPU, &why_no_gpu);
    own->may_move = comm->options.may_bind && !launcher_ask(launcher_forbids_moving);
    size_t words = (size_t)comm->base.ranks * sizeof *own / sizeof(uint64_t);
    CUBESUM_TRY(comm_sum(&comm->base, (uint64_t *)self->seen, words, error));
    CUBESUM_TRY(move_to_place(self, error));
    if (self->own.gpu >= 0)
        return take_gpu(self, error);
    int blind = 0;
    while (self->seen[blind].gpu_count > 0)
        blind++;
    if (own->gpu_count == 0)
        snprintf(comm->fallback, sizeof comm->fallback, "%s", why_no_gpu);
    else
        snprintf(comm->fallback, sizeof comm->fallback, "rank %d sees none", blind);
    return take_cpu(comm, error);
}

cubesum_status mpi_place_rank(mpi_comm *comm, cubesum_error *error) {
    placing self = {.comm = comm, .seen = calloc((size_t)comm->base.ranks, sizeof *self.seen)};
    cubesum_status status = agree_on_memory(&comm->base, self.seen != NULL, error);
    if (self.seen && status == CUBESUM_OK)
        status = place(&self, error);
    topology_free(self.topology);
    free(self.seen);
    return status;
}
