/* Stands in for the CUDA back end in a build without it. */
#include "kernels/backend.h"

cubesum_status cuda_backend_create(backend **created, int device, void *stream, int threads,
                                   cubesum_error *error) {
    (void)created, (void)device, (void)stream, (void)threads;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "this build has no CUDA");
}
