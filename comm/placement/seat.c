#include "seat.h"

#include "comm/gpu.h"
#include "launcher.h"
#include "placement.h"

#include <stdlib.h>

typedef struct arrival {
    survey *surveys;
    hwloc_topology_t topology;
    const char *why_no_gpu;
    place own;
} arrival;

static cubesum_status gather_surveys(cubesum_comm *self, arrival *rank, const cubesum_mpi_options *options,
                                     cubesum_error *error) {
    survey *own = &rank->surveys[self->rank];
    rank->topology = survey_process(own, options->backend != CUBESUM_BACKEND_CPU, &rank->why_no_gpu);
    own->may_move = options->may_bind && !was_told_to_stay();
    size_t words = (size_t)self->ranks * sizeof *own / sizeof(uint64_t);
    return comm_sum(self, (uint64_t *)rank->surveys, words, error);
}

/* A move that the system refuses only costs speed. */
static void move_in(const arrival *rank) {
    if (sched_setaffinity(0, sizeof rank->own.cpus, &rank->own.cpus) == 0)
        prefer_memory_near(rank->topology, &rank->own.cpus);
}

static cubesum_status settle_in(cubesum_comm *self, seat *taken, arrival *rank, cubesum_error *error) {
    bool is_placed = place_rank(&rank->own, rank->surveys, self->ranks, self->rank, rank->topology);
    CUBESUM_TRY(agree_on_memory(self, is_placed ? rank : NULL, error));
    if (rank->surveys[self->rank].may_move)
        move_in(rank);
    self->cores = rank->own.threads;
    self->host_ranks = rank->own.host_ranks;
    self->gpu_ranks = rank->own.gpu_ranks;
    taken->is_one_host = rank->own.host_ranks == self->ranks;
    return CUBESUM_OK;
}

/* A rank places only its own host, and so must hear of the GPUs that were taken elsewhere. */
static cubesum_status compare_gpus(cubesum_comm *self, seat *taken, bool has_tensor_cores,
                                   cubesum_error *error) {
    struct {
        uint64_t sharing, without_tensor_cores;
    } counts = {self->gpu_ranks > 1, !has_tensor_cores};

    CUBESUM_TRY(comm_sum(self, (uint64_t *)&counts, sizeof counts / sizeof(uint64_t), error));
    taken->shares_gpus = counts.sharing > 0;
    self->has_old_gpu = counts.without_tensor_cores > 0;
    return CUBESUM_OK;
}

/* `taken` has the reason. */
static cubesum_status take_cpu(cubesum_comm *self, const seat *taken, const cubesum_mpi_options *options,
                               cubesum_error *error) {
    self->backend = CUBESUM_BACKEND_CPU;
    if (options->backend == CUBESUM_BACKEND_CUDA || options->transport == CUBESUM_TRANSPORT_NCCL)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "no usable GPU: %s", taken->fallback);
    if (options->backend == CUBESUM_BACKEND_AUTO)
        self->fallback = taken->fallback;
    return CUBESUM_OK;
}

static void note_who_sees_none(const cubesum_comm *self, seat *taken, const arrival *rank) {
    int blind = 0;
    while (rank->surveys[blind].gpu_count > 0)
        blind++;
    if (rank->surveys[self->rank].gpu_count == 0)
        snprintf(taken->fallback, sizeof taken->fallback, "%s", rank->why_no_gpu);
    else
        snprintf(taken->fallback, sizeof taken->fallback, "rank %d sees none", blind);
}

/* If the back end does not start on some rank's GPU, all are placed anew as if they saw none. */
static cubesum_status take_gpu(cubesum_comm *self, seat *taken, arrival *rank,
                               const cubesum_mpi_options *options, cubesum_error *error) {
    self->backend = CUBESUM_BACKEND_CUDA;
    self->device = rank->surveys[self->rank].gpus[rank->own.gpu].ordinal;
    bool has_tensor_cores = false;
    cubesum_error cause;
    cubesum_status trial = cubesum_internal_try_gpu(&has_tensor_cores, self->device, &cause);
    self->has_unusable_gpu = trial != CUBESUM_OK;
    if (cubesum_comm_agree(self, trial, &cause) == CUBESUM_OK)
        return compare_gpus(self, taken, has_tensor_cores, error);
    if (!cause.shared) {
        *error = cause;
        return cause.status;
    }
    snprintf(taken->fallback, sizeof taken->fallback, "%.255s", cause.message);
    for (int i = 0; i < self->ranks; i++)
        rank->surveys[i].gpu_count = 0;
    CUBESUM_TRY(settle_in(self, taken, rank, error));
    return take_cpu(self, taken, options, error);
}

/* The GPU is tried after the move, so that the driver's threads and memory are near it. */
static cubesum_status arrive(cubesum_comm *self, seat *taken, arrival *rank,
                             const cubesum_mpi_options *options, cubesum_error *error) {
    CUBESUM_TRY(gather_surveys(self, rank, options, error));
    CUBESUM_TRY(settle_in(self, taken, rank, error));
    if (rank->own.gpu >= 0)
        return take_gpu(self, taken, rank, options, error);
    note_who_sees_none(self, taken, rank);
    return take_cpu(self, taken, options, error);
}

cubesum_status take_place(cubesum_comm *self, seat *taken, const cubesum_mpi_options *options,
                          cubesum_error *error) {
    arrival rank = {.surveys = calloc((size_t)self->ranks, sizeof(survey))};
    cubesum_status status = agree_on_memory(self, rank.surveys, error);
    if (status == CUBESUM_OK)
        status = arrive(self, taken, &rank, options, error);
    topology_free(rank.topology);
    free(rank.surveys);
    return status;
}
