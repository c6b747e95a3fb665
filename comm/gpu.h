/* What the communicators ask of CUDA, and how they word its failures. */
#pragma once

#include "cubesum/status.h"

/* Starts the back end on this device and ends it again, as only that shows whether it can run there. */
CUBESUM_API cubesum_status cubesum_internal_try_gpu(bool *has_tensor_cores, int device, cubesum_error *error);

/* Inline, as the MPI library needs these too and the core library hides its symbols. */
#ifdef CUBESUM_HAS_CUDA
#include <cuda_runtime_api.h>

static inline cubesum_status check_cuda(cudaError_t result, const char *doing, cubesum_error *error) {
    if (result == cudaSuccess)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "the GPU failed while %s: %s", doing,
                        cudaGetErrorString(result));
}
#endif
