#include "kernels/cuda/runtime/nvrtc/background_thread.h"
#include "memory.cuh"
#include "transfer.cuh"

void cuda_free_spares(backend *self) {
    if (cuda_finish(self, NULL) == CUBESUM_OK)
        cuda_check(self, cudaMemPoolTrimTo(cuda_of(self)->pool, 0), "to free memory");
}

/* The pool may grow rather than put a block together from what it keeps. */
static void keep_to_limit(backend *self, size_t bytes) {
    uint64_t reserved = 0;
    cudaMemPoolGetAttribute(cuda_of(self)->pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    if (reserved + bytes > self->memory_limit)
        cuda_free_spares(self);
}

void *cuda_allocate(backend *self, size_t bytes) {
    cudaStream_t stream = cuda_enter(self);
    if (self->memory_limit)
        keep_to_limit(self, bytes);
    void *block = NULL;
    cudaError_t result = cudaMallocFromPoolAsync(&block, bytes, cuda_of(self)->pool, stream);
    if (result == cudaErrorMemoryAllocation)
        cudaGetLastError();
    else
        cuda_check(self, result, "to allocate");
    return result == cudaSuccess ? block : NULL;
}

void cuda_release(backend *self, void *block) {
    cuda_check(self, cudaFreeAsync(block, cuda_enter(self)), "to free memory");
}

/* A failure is left for the allocations that need the memory to report. */
static void *take_coming_block(void *argument) {
    cuda_backend *cuda = (cuda_backend *)argument;
    coming_block *coming = &cuda->coming;
    if (cudaSetDevice(cuda->device) != cudaSuccess ||
        cudaMallocFromPoolAsync(&coming->block, coming->bytes, cuda->pool, (cudaStream_t)cuda->base.stream) !=
            cudaSuccess)
        coming->block = NULL;
    return NULL;
}

void cuda_begin_allocating(backend *self, size_t bytes) {
    coming_block *coming = &cuda_of(self)->coming;
    coming->bytes = bytes;
    coming->is_under_way = background_thread_start(&coming->thread, take_coming_block, self);
}

void *cuda_end_allocating(backend *self) {
    coming_block *coming = &cuda_of(self)->coming;
    if (!coming->is_under_way)
        return NULL;
    pthread_join(coming->thread, NULL);
    return coming->block;
}

bool cuda_can_read(backend *self, const void *address) {
    cuda_enter(self);
    cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) {
        cudaGetLastError();
        return false;
    }
    return attributes.type != cudaMemoryTypeUnregistered && attributes.devicePointer == address;
}

void cuda_copy(backend *self, void *to, const void *from, size_t bytes) {
    cuda_check(self, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cuda_enter(self)),
               "in a kernel or a copy");
}

void cuda_clear(backend *self, void *block, size_t bytes) {
    cuda_check(self, cudaMemsetAsync(block, 0, bytes, cuda_enter(self)), "to clear memory");
}

bool cuda_pin(backend *self, void *host, size_t bytes) {
    cuda_enter(self);
    cudaError_t result =
        bytes ? cudaHostRegister(host, bytes, cudaHostRegisterDefault) : cudaHostUnregister(host);
    cudaGetLastError();
    return result == cudaSuccess;
}
