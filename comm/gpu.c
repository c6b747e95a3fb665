#include "gpu.h"

#include "kernels/backend.h"

cubesum_status cubesum_internal_try_gpu(bool *has_tensor_cores, int device, cubesum_error *error) {
    backend *trial;
    CUBESUM_TRY(cuda_backend_create(&trial, device, NULL, 1, error));
    *has_tensor_cores = trial->has_tensor_cores;
    trial->ops->destroy(trial);
    return CUBESUM_OK;
}
