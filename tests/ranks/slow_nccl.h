/* What NCCL may do as it connects inside a collective, at a test's wish. The linker wraps the calls. */
#pragma once

#include <nccl.h>
#include <stdatomic.h>
#include <unistd.h>

static struct {
    atomic_bool blocks;   /* for ever, as on a frozen peer */
    size_t bytes_to_take; /* of the GPU's memory, once */
    void *taken;
} slow_nccl;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
__typeof__(ncclAllReduce) __real_ncclAllReduce, __wrap_ncclAllReduce;

ncclResult_t __wrap_ncclAllReduce(const void *in, void *out, size_t count, ncclDataType_t type,
                                  ncclRedOp_t operation, ncclComm_t ranks, cudaStream_t stream) {
    while (slow_nccl.blocks)
        pause();
    if (slow_nccl.bytes_to_take && !slow_nccl.taken &&
        cudaMalloc(&slow_nccl.taken, slow_nccl.bytes_to_take) != cudaSuccess)
        return ncclUnhandledCudaError;
    return __real_ncclAllReduce(in, out, count, type, operation, ranks, stream);
}

__typeof__(ncclAllGather) __real_ncclAllGather, __wrap_ncclAllGather;

ncclResult_t __wrap_ncclAllGather(const void *in, void *out, size_t count, ncclDataType_t type,
                                  ncclComm_t ranks, cudaStream_t stream) {
    while (slow_nccl.blocks)
        pause();
    return __real_ncclAllGather(in, out, count, type, ranks, stream);
}

ncclResult_t __real_ncclGroupEnd(void), __wrap_ncclGroupEnd(void);

ncclResult_t __wrap_ncclGroupEnd(void) {
    while (slow_nccl.blocks)
        pause();
    return __real_ncclGroupEnd();
}

/* NOLINTEND(bugprone-reserved-identifier) */
