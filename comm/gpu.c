#include "gpu.h"

#ifdef CUBESUM_HAS_CUDA
cubesum_status gpu_architecture(int *architecture, int device, cubesum_error *error) {
    struct cudaDeviceProp properties;
    cudaError_t found = cudaGetDeviceProperties(&properties, device);
    if (found != cudaSuccess) {
        cudaGetLastError();
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s", why_unusable(found));
    }
    *architecture = architecture_of(&properties);
    if (*architecture < OLDEST_ARCHITECTURE)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s is older than sm_%d", properties.name,
                            OLDEST_ARCHITECTURE);
    return CUBESUM_OK;
}
#else
cubesum_status gpu_architecture(int *architecture, int device, cubesum_error *error) {
    (void)architecture, (void)device;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "this build has no CUDA");
}
#endif
