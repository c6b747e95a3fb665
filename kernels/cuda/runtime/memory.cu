#include "kernels/cuda/runtime/nvrtc/background_thread.h"
#include "memory.cuh"
#include "transfer.cuh"

void cuda_free_spares(backend *self) {
    cuda_of(self)->growth.bytes = 0;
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

/* The back end's own small blocks come out of the growth too, and a block that then lacks a byte is mapped
 * anew. */
enum { GROWTH_SLACK_BYTES = 64 << 20 };

/* A failure is left for the allocations that need the memory to report. */
static void *grow_pool(void *argument) {
    cuda_backend *cuda = (cuda_backend *)argument;
    pool_growth *growth = &cuda->growth;
    if (cudaSetDevice(cuda->device) != cudaSuccess ||
        cudaMallocFromPoolAsync(&growth->block, growth->bytes + GROWTH_SLACK_BYTES, cuda->pool,
                                (cudaStream_t)cuda->base.stream) != cudaSuccess)
        growth->block = NULL;
    return NULL;
}

/* Mapping a gigabyte takes about a millisecond. Under a limit the pool would only give it back. */
void cuda_begin_growing(backend *self, size_t bytes) {
    cuda_backend *cuda = cuda_of(self);
    if (self->memory_limit || bytes <= max_u64(cuda->growth.bytes, GROWTH_SLACK_BYTES / 4))
        return;
    cuda->growth.bytes = bytes;
    cuda->growth.is_under_way = background_thread_start(&cuda->growth.thread, grow_pool, cuda);
}

void cuda_end_growing(backend *self) {
    pool_growth *growth = &cuda_of(self)->growth;
    if (!growth->is_under_way)
        return;
    pthread_join(growth->thread, NULL);
    growth->is_under_way = false;
    if (growth->block)
        cuda_release(self, growth->block);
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
