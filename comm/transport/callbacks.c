/* The communicator over the caller's callbacks. */
#include "cubesum/callbacks.h"

#include "arguments.h"
#include "comm/comm.h"
#include "kernels/backend.h"

#include <stddef.h>
#include <stdlib.h>

typedef struct callback_comm {
    cubesum_comm base;
    cubesum_comm_callbacks calls;
    cubesum_error no_gpu; /* why this rank has none, or else that another has none */
} callback_comm;

/* What the ranks add up once, to see whether they fit together. */
typedef struct rank_counts {
    uint64_t present[MAX_RANKS / 64]; /* a bit for each rank */
    uint64_t backends[CUBESUM_BACKEND_CUDA + 1], device_sums, exchanges, device_exchanges, gpus, old_gpus;
} rank_counts;

/* Whatever a callback says, its failure is the machine's, and no peer is known to share it. */
static cubesum_status outcome_of(cubesum_status status, const char *message, cubesum_error *error) {
    if (status == CUBESUM_OK)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s",
                        *message ? message : "a callback of the transport failed");
}

static cubesum_status sum(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error) {
    const cubesum_comm_callbacks *calls = &((callback_comm *)self)->calls;
    cubesum_error cause = {0};
    CUBESUM_TRY(comm_check(self, error));
    return outcome_of(calls->sum(calls->user, words, count, &cause), cause.message, error);
}

static cubesum_status sum_on_device(cubesum_comm *self, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error) {
    const cubesum_comm_callbacks *calls = &((callback_comm *)self)->calls;
    cubesum_error cause = {0};
    CUBESUM_TRY(comm_check(self, error));
    return outcome_of(calls->sum_on_device(calls->user, words, count, stream, &cause), cause.message, error);
}

static cubesum_status exchange(cubesum_comm *self, const parcel *parcels, cubesum_error *error) {
    const cubesum_comm_callbacks *calls = &((callback_comm *)self)->calls;
    cubesum_error cause = {0};
    return outcome_of(calls->exchange(calls->user, parcels, &cause), cause.message, error);
}

static cubesum_status exchange_on_device(cubesum_comm *self, const parcel *parcels, void *stream,
                                         cubesum_error *error) {
    const cubesum_comm_callbacks *calls = &((callback_comm *)self)->calls;
    cubesum_error cause = {0};
    return outcome_of(calls->exchange_on_device(calls->user, parcels, stream, &cause), cause.message, error);
}

static void destroy(cubesum_comm *self) {
    const cubesum_comm_callbacks *calls = &((callback_comm *)self)->calls;
    if (calls->release)
        calls->release(calls->user);
    free(self);
}

/* Without what this checks, a rank cannot even tell the others that it failed. The struct of release 1.0 ends
 * before the exchanges. */
static cubesum_status read_callbacks(cubesum_comm_callbacks *calls, const cubesum_comm_callbacks *given,
                                     cubesum_error *error) {
    size_t size = given->size < sizeof *calls ? offsetof(cubesum_comm_callbacks, exchange) : sizeof *calls;
    CUBESUM_TRY(check_size(given, size, "cubesum_comm_callbacks", error));
    memcpy(calls, given, size);
    if (calls->ranks < 1 || calls->ranks > MAX_RANKS)
        return INVALID(error, "ranks is %d; it goes from 1 to %d", calls->ranks, MAX_RANKS);
    if (calls->rank < 0 || calls->rank >= calls->ranks)
        return INVALID(error, "rank is %d; it goes from 0 to %d", calls->rank, calls->ranks - 1);
    return calls->sum ? CUBESUM_OK : INVALID(error, "sum is NULL");
}

/* Starts the back end on the device and ends it again, as only that shows whether it can run there. */
static cubesum_status look_for_gpu(callback_comm *self, rank_counts *own, cubesum_error *error) {
    const cubesum_comm_callbacks *calls = &self->calls;
    if ((unsigned)calls->backend > CUBESUM_BACKEND_CUDA)
        return INVALID(error, "%d is not a back end", (int)calls->backend);
    if (calls->device < 0)
        return INVALID(error, "device is %d", calls->device);
    own->backends[calls->backend] = 1;
    backend *trial;
    if (calls->backend != CUBESUM_BACKEND_CPU &&
        cuda_backend_create(&trial, calls->device, NULL, 1, &self->no_gpu) == CUBESUM_OK) {
        own->gpus = 1;
        own->old_gpus = !trial->has_tensor_cores;
        trial->ops->destroy(trial);
    }
    if (calls->backend == CUBESUM_BACKEND_CUDA && !own->gpus)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "no usable GPU: %.900s", self->no_gpu.message);
    return CUBESUM_OK;
}

static cubesum_status check_all_or_none(uint64_t count, uint64_t ranks, const char *callback,
                                        cubesum_error *error) {
    return count == 0 || count == ranks ? CUBESUM_OK
                                        : INVALID(error, "the ranks disagree: only some have %s", callback);
}

static cubesum_status choose_backend(callback_comm *self, const rank_counts *all, cubesum_error *error) {
    cubesum_comm *comm = &self->base;
    uint64_t ranks = (uint64_t)comm->ranks;
    for (int rank = 0; rank < comm->ranks; rank++)
        if (!(all->present[rank / 64] >> rank % 64 & 1))
            return INVALID(error, "the ranks disagree: two of them give the same rank");
    if (all->backends[self->calls.backend] != ranks)
        return INVALID(error, "the ranks disagree: they ask for different back ends");
    CUBESUM_TRY(check_all_or_none(all->device_sums, ranks, "sum_on_device", error));
    CUBESUM_TRY(check_all_or_none(all->exchanges, ranks, "exchange", error));
    CUBESUM_TRY(check_all_or_none(all->device_exchanges, ranks, "exchange_on_device", error));
    comm->exchange = all->exchanges ? exchange : NULL;
    if (all->gpus == ranks) {
        comm->backend = CUBESUM_BACKEND_CUDA;
        comm->has_old_gpu = all->old_gpus > 0;
        comm->sum_on_device = all->device_sums ? sum_on_device : NULL;
        comm->exchange_on_device = all->device_exchanges ? exchange_on_device : NULL;
    }
    return CUBESUM_OK;
}

/* `status` is shared in the first agreement, which also compares versions. */
static cubesum_status join(callback_comm *self, cubesum_status status, cubesum_error *error) {
    cubesum_comm *comm = &self->base;
    rank_counts all = {.device_sums = self->calls.sum_on_device != NULL,
                       .exchanges = self->calls.exchange != NULL,
                       .device_exchanges = self->calls.exchange_on_device != NULL};
    all.present[comm->rank / 64] = (uint64_t)1 << comm->rank % 64;
    CUBESUM_TRY(comm_agree(comm, status == CUBESUM_OK ? look_for_gpu(self, &all, error) : status, 0, error));
    CUBESUM_TRY(comm_sum(comm, (uint64_t *)&all, sizeof all / sizeof(uint64_t), error));
    status = choose_backend(self, &all, error);
    error->shared = status != CUBESUM_OK; /* every rank has judged the same counts */
    return status;
}

cubesum_status cubesum_comm_create_callbacks(cubesum_comm **comm, const cubesum_comm_callbacks *callbacks,
                                             cubesum_error *error) {
    if (!comm || !callbacks)
        return INVALID(error, "%s is NULL", comm ? "callbacks" : "comm");
    *comm = NULL;
    cubesum_comm_callbacks calls = {0};
    CUBESUM_TRY(read_callbacks(&calls, callbacks, error));
    callback_comm joining = {.base = {.name = "callbacks",
                                      .rank = callbacks->rank,
                                      .ranks = callbacks->ranks,
                                      .backend = CUBESUM_BACKEND_CPU,
                                      .device = callbacks->device,
                                      .sum = sum,
                                      .destroy = destroy},
                             .calls = calls,
                             .no_gpu.message = "another rank has none"};
    cubesum_error cause = {.status = CUBESUM_FAILED, .message = "out of memory"};
    callback_comm *created = malloc(sizeof *created);
    cubesum_status status = join(&joining, created ? CUBESUM_OK : CUBESUM_FAILED, &cause);
    if (status != CUBESUM_OK) {
        free(created);
        if (error)
            *error = cause;
        return status;
    }
    *created = joining;
    if (callbacks->backend == CUBESUM_BACKEND_AUTO && created->base.backend == CUBESUM_BACKEND_CPU)
        created->base.fallback = created->no_gpu.message;
    *comm = &created->base;
    return CUBESUM_OK;
}
