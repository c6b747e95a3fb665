/* The CUDA back end: its stream, and the table that joins its folders. Nothing here waits for more than that
 * stream. */
#include "kernels/cuda/air/machine_code.cuh"
#include "kernels/cuda/merkle/levels.cuh"
#include "kernels/cuda/ntt/reverse.cuh"
#include "kernels/cuda/runtime/descriptor_buffer.cuh"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/cuda/runtime/memory.cuh"
#include "kernels/cuda/runtime/streams.cuh"
#include "kernels/cuda/runtime/transfer.cuh"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

extern "C" const kernel_ops EACH_FIELD(cuda_kernels);

/* Compute capabilities, as in sm_75. */
enum { OLDEST_ARCHITECTURE = 75, TENSOR_ARCHITECTURE = 80, EARLY_KERNEL_ARCHITECTURE = 90 };

static void destroy(backend *self) {
    cuda_backend *cuda = cuda_of(self);
    if (cuda->pool) {
        cuda_finish(self, NULL);
        program_store_forget(self);
        descriptor_buffer_close(self);
        cuda_close_streams(self);
        cuda_close_transfers(self);
        cudaMemPoolDestroy(cuda->pool);
    }
    if (cuda->owns_stream)
        cudaStreamDestroy((cudaStream_t)self->stream);
    free(cuda);
}

static void open_span(const char *name) { nvtxRangePushA(name); }

static void close_span(void) { nvtxRangePop(); }

static __device__ uint32_t read_sink;

/* The store is all but never reached; it keeps the loads. */
static __global__ void read_kernel(const uint4 *block, uint64_t count) {
    uint32_t mixed = 0;
#pragma unroll 4
    for (uint64_t i = grid_thread(); i < count; i += grid_threads()) {
        uint4 words = block[i];
        mixed ^= words.x ^ words.y ^ words.z ^ words.w;
    }
    if (mixed == UINT32_MAX)
        atomicExch(&read_sink, mixed);
}

static void read_block(backend *self, const void *block, size_t bytes) {
    uint64_t count = bytes / sizeof(uint4);
    launch(self, read_kernel, blocks_for(count), (const uint4 *)block, count);
}

static const backend_ops cuda_ops = {
    .allocate = cuda_allocate,
    .release = cuda_release,
    .free_spares = cuda_free_spares,
    .begin_allocating = cuda_begin_allocating,
    .end_allocating = cuda_end_allocating,
    .can_read = cuda_can_read,
    .upload = cuda_upload,
    .download = cuda_download,
    .next_stage = cuda_next_stage,
    .copy = cuda_copy,
    .clear = cuda_clear,
    .take = cuda_take,
    .finish = cuda_finish,
    .destroy = destroy,
    .mark_detour = cuda_mark_detour,
    .begin_detour = cuda_begin_detour,
    .end_detour = cuda_end_detour,
    .open_span = open_span,
    .close_span = close_span,
    .hash_level = cuda_hash_level,
    .reverse_rows = cuda_reverse_rows,
    .read = read_block,
    .pin = cuda_pin,
    .code = &machine_code_ops,
    .kernels = BY_FIELD(cuda_kernels),
};

/* The pool keeps what is freed, so a warm run asks the driver for nothing. */
static void open_stream_and_pool(cuda_backend *cuda) {
    backend *self = &cuda->base;
    cudaStream_t stream = cuda_enter(self);
    if (!stream) {
        cuda->owns_stream = cuda_check(self, cudaStreamCreate(&stream), "to make a stream");
        self->stream = stream;
    }
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, cuda->device};
    uint64_t keep = UINT64_MAX;
    if (cuda_check(self, cudaMemPoolCreate(&cuda->pool, &properties), "to make a memory pool"))
        cuda_check(self, cudaMemPoolSetAttribute(cuda->pool, cudaMemPoolAttrReleaseThreshold, &keep),
                   "to make a memory pool");
}

cubesum_status cuda_backend_create(backend **created, int device, void *stream, int threads,
                                   cubesum_error *error) {
    cudaDeviceProp properties;
    cudaError_t found = cudaGetDeviceProperties(&properties, device);
    if (found != cudaSuccess) {
        cudaGetLastError();
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s",
                            found == cudaErrorInsufficientDriver ? "the CUDA driver is missing or too old"
                                                                 : cudaGetErrorString(found));
    }
    if (properties.major * 10 + properties.minor < OLDEST_ARCHITECTURE)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s is older than sm_%d", properties.name,
                            OLDEST_ARCHITECTURE);
    cuda_backend *cuda = (cuda_backend *)calloc(1, sizeof *cuda);
    if (!cuda)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    backend *self = &cuda->base;
    self->ops = &cuda_ops;
    self->kind = CUBESUM_BACKEND_CUDA;
    snprintf(self->name, sizeof self->name, "%s", properties.name);
    self->stream = stream;
    self->threads = threads;
    cuda->device = device;
    cuda->architecture = properties.major * 10 + properties.minor;
    self->multiprocessors = properties.multiProcessorCount;
    open_stream_and_pool(cuda);
    if (cuda->pool)
        cuda_open_transfers(self);
    cuda_check(self, cudaMemGetInfo(&self->free_bytes, &self->memory_bytes), "to tell its free memory");
    cudaFuncAttributes attributes = {};
    cuda_check(self, cudaFuncGetAttributes(&attributes, read_kernel), "to load this build's kernels");
    self->has_tensor_cores = attributes.ptxVersion >= TENSOR_ARCHITECTURE;
    cuda->has_early_kernels = attributes.ptxVersion >= EARLY_KERNEL_ARCHITECTURE;
    cubesum_status status = backend_status(self, error);
    if (status == CUBESUM_OK)
        *created = self;
    else
        destroy(self);
    return status;
}
