/* The GPU memory that a caller of the library would have. */
#include "support.h"

#include <stdlib.h>

#ifdef CUBESUM_HAS_CUDA
#include <cuda_runtime_api.h>

static void check(cudaError_t result) {
    if (result == cudaSuccess)
        return;
    fprintf(stderr, "%s\n", cudaGetErrorString(result));
    abort();
}

void *device_copy(const void *bytes, size_t count) {
    void *block;
    check(cudaMalloc(&block, count ? count : 1));
    if (bytes)
        check(cudaMemcpy(block, bytes, count, cudaMemcpyHostToDevice));
    check(cudaStreamSynchronize(NULL));
    return block;
}

void device_read(void *bytes, const void *block, size_t count) {
    check(cudaMemcpy(bytes, block, count, cudaMemcpyDeviceToHost));
}

void device_free(void *block) { check(cudaFree(block)); }

void *device_stream_create(void) {
    cudaStream_t stream;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

void device_stream_destroy(void *stream) { check(cudaStreamDestroy(stream)); }
#else
/* test_start has skipped the tests that would come here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void *device_copy(const void *bytes, size_t count) { abort(); }

void device_read(void *bytes, const void *block, size_t count) { abort(); }

void device_free(void *block) { abort(); }

void *device_stream_create(void) { abort(); }

void device_stream_destroy(void *stream) { abort(); }
#endif
