/* Sums in device memory over an NCCL communicator, whoever made it. */
#pragma once

#include "comm/gpu.h"
#include "comm/wait.h"

#include <nccl.h>

/* NCCL is slow to start, to run its first collective and to close, however short the timeout. */
enum { SLOW_NCCL_SECONDS = 60 };

typedef struct nccl_link {
    ncclComm_t handle;
    watch *guard;
    cudaEvent_t is_reached; /* by the stream, once the work before a sum is done; NULL before the first */
} nccl_link;

cubesum_status check_nccl(ncclResult_t result, const char *doing, cubesum_error *error);

/* In place, after the stream's work; done when it returns. The link's device must be current. */
cubesum_status link_sum(nccl_link *link, uint64_t *words, size_t count, cudaStream_t stream,
                        cubesum_error *error);

/* Leaves the NCCL communicator as it is. */
void link_release(nccl_link *link);
