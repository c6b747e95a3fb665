/* The communicator over the caller's ncclComm_t: callbacks that take the host's words through the GPU. */
#include "arguments.h"
#include "cubesum/callbacks.h"
#include "cubesum/nccl.h"
#include "nccl_link.h"

#include <stdlib.h>

enum { STAGE_WORDS = 1 << 17 };

typedef struct borrowed_nccl {
    nccl_link link;
    watch guard;
    uint64_t *stage; /* in device memory */
} borrowed_nccl;

static cubesum_status sum_on_device(void *user, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error) {
    return nccl_link_sum(&((borrowed_nccl *)user)->link, words, count, stream, error);
}

static cubesum_status exchange_on_device(void *user, const parcel *parcels, void *stream,
                                         cubesum_error *error) {
    return nccl_link_exchange(&((borrowed_nccl *)user)->link, parcels, stream, error);
}

/* The copy back is queued only once the sum is done, so nothing reaches the caller's memory after a timeout.
 */
static cubesum_status sum(void *user, uint64_t *words, size_t count, cubesum_error *error) {
    const char *doing = "staging a sum";
    borrowed_nccl *self = user;
    CUBESUM_TRY(cuda_status(cudaSetDevice(self->link.device), doing, error));
    for (size_t done = 0, part; done < count; done += part) {
        part = count - done < STAGE_WORDS ? count - done : STAGE_WORDS;
        size_t bytes = part * sizeof *words;
        CUBESUM_TRY(cuda_status(
            cudaMemcpyAsync(self->stage, words + done, bytes, cudaMemcpyHostToDevice, self->link.stream),
            doing, error));
        CUBESUM_TRY(nccl_link_sum(&self->link, self->stage, part, self->link.stream, error));
        CUBESUM_TRY(cuda_status(
            cudaMemcpyAsync(words + done, self->stage, bytes, cudaMemcpyDeviceToHost, self->link.stream),
            doing, error));
        CUBESUM_TRY(cuda_status(cudaStreamSynchronize(self->link.stream), doing, error));
    }
    return CUBESUM_OK;
}

/* Nothing here waits for the stream, on which a sum may be stuck. */
static void release(void *user) {
    borrowed_nccl *self = user;
    if (self->link.is_stuck)
        return;
    if (self->stage)
        cudaFreeAsync(self->stage, self->link.stream);
    nccl_link_close(&self->link);
    free(self);
}

static cubesum_status join(cubesum_comm **comm, borrowed_nccl *self, cubesum_error *error) {
    const char *doing = "joining the ranks";
    cubesum_comm_callbacks calls = {.size = sizeof calls,
                                    .backend = CUBESUM_BACKEND_CUDA,
                                    .sum = sum,
                                    .sum_on_device = sum_on_device,
                                    .release = release,
                                    .user = self,
                                    .exchange_on_device = exchange_on_device};
    CUBESUM_TRY(nccl_status(ncclCommUserRank(self->link.handle, &calls.rank), doing, error));
    CUBESUM_TRY(nccl_status(ncclCommCount(self->link.handle, &calls.ranks), doing, error));
    CUBESUM_TRY(nccl_status(ncclCommCuDevice(self->link.handle, &calls.device), doing, error));
    self->link.device = calls.device;
    CUBESUM_TRY(nccl_link_open(&self->link, error));
    CUBESUM_TRY(
        cuda_status(cudaMallocAsync((void **)&self->stage, STAGE_WORDS * sizeof(uint64_t), self->link.stream),
                    doing, error));
    CUBESUM_TRY(cubesum_comm_create_callbacks(comm, &calls, error));
    (*comm)->name = "nccl";
    return CUBESUM_OK;
}

cubesum_status cubesum_comm_create_nccl(cubesum_comm **comm, struct ncclComm *ranks,
                                        const cubesum_nccl_options *options, cubesum_error *error) {
    if (!comm || !ranks)
        return INVALID(error, "%s is NULL", comm ? "ranks" : "comm");
    *comm = NULL;
    CUBESUM_TRY(check_core_version(error));
    if (options)
        CUBESUM_TRY(check_size(options, sizeof *options, "cubesum_nccl_options", error));
    double timeout = wait_timeout_or_default(options ? options->timeout_seconds : 0);
    if (!(timeout > 0))
        return INVALID(error, "the timeout is out of range");
    borrowed_nccl *self = malloc(sizeof *self);
    if (!self)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    *self =
        (borrowed_nccl){.link = {.handle = ranks, .guard = &self->guard}, .guard.timeout_seconds = timeout};
    cubesum_status status = join(comm, self, error);
    if (status != CUBESUM_OK) {
        release(self);
        return status;
    }
    status = nccl_link_warm_up(&self->link, error);
    if (status != CUBESUM_OK) {
        cubesum_comm_destroy(*comm);
        *comm = NULL;
    }
    return status;
}
