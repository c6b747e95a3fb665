/* What the communicators ask of CUDA, and how they word its failures. */
#pragma once

#include "cubesum/status.h"

/* Compute capabilities, as in sm_75. */
enum { OLDEST_ARCHITECTURE = 75, TENSOR_ARCHITECTURE = 80 };

/* Fails, with the reason, if the back end cannot run on this device. Makes no CUDA context. */
cubesum_status gpu_architecture(int *architecture, int device, cubesum_error *error);

/* Inline, as the MPI library needs these too and the core library hides its symbols. */
#ifdef CUBESUM_HAS_CUDA
#include <cuda_runtime_api.h>

static inline int architecture_of(const struct cudaDeviceProp *gpu) { return gpu->major * 10 + gpu->minor; }

/* CUDA calls a driver that is not there "insufficient". */
static inline const char *why_unusable(cudaError_t result) {
    return result == cudaErrorInsufficientDriver ? "the CUDA driver is missing or too old"
                                                 : cudaGetErrorString(result);
}

static inline cubesum_status check_cuda(cudaError_t result, const char *doing, cubesum_error *error) {
    if (result == cudaSuccess)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "the GPU failed while %s: %s", doing,
                        cudaGetErrorString(result));
}
#endif
