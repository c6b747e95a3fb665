/* What the files of the CUDA back end share: its state, and launching. */
#pragma once

#include "kernels/backend.h"

#include <cuda_runtime.h>

/* Blocks are whole warps, and kernels keep every lane until their last warp-wide step. A thread adds one limb
 * to a sum, so a launch adds at most 2^19 and 2^13 ranks cannot wrap a word. */
enum { WARP_LANES = 32, BLOCK_WARPS = 4, BLOCK_THREADS = WARP_LANES * BLOCK_WARPS, MAX_BLOCKS = 4096 };

/* Pinned host memory, and the moment when the uploads from it are done. */
struct upload_stage {
    void *block;
    size_t bytes;
    cudaEvent_t is_free;
};

struct cuda_backend {
    backend base;
    int device, multiprocessors;
    bool owns_stream;
    cudaMemPool_t pool;
    upload_stage stages[2];
    unsigned lent_stage;
    struct mailbox *mail;
};

extern const kernel_ops cuda_kernels_babybear, cuda_kernels_koalabear, cuda_kernels_goldilocks;

/* transfer.cu */
void cuda_open_transfers(backend *self);
void cuda_close_transfers(backend *self);
void cuda_upload(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch, size_t bytes,
                 size_t count);
void *cuda_next_stage(backend *self, size_t bytes);
cubesum_status cuda_take(backend *self, uint64_t *host, uint64_t *words, size_t count, cubesum_error *error);
cubesum_status cuda_finish(backend *self, cubesum_error *error);

void cuda_hash_level(backend *self, const merkle_level *job);

static inline cuda_backend *cuda_of(const backend *self) { return (cuda_backend *)self; }

static inline bool cuda_check(backend *self, cudaError_t result, const char *doing) {
    if (result != cudaSuccess && self->fault.status == CUBESUM_OK)
        cubesum_error_set(&self->fault, CUBESUM_FAILED, "the GPU failed %s: %s", doing,
                          cudaGetErrorString(result));
    return result == cudaSuccess;
}

/* Makes the back end's device current, and gives its stream. */
static inline cudaStream_t cuda_enter(backend *self) {
    cuda_check(self, cudaSetDevice(cuda_of(self)->device), "to become current");
    return (cudaStream_t)self->stream;
}

static inline uint64_t blocks_for(uint64_t threads) { return divide_up(threads, BLOCK_THREADS); }

template <typename... Parameters>
static void launch_grid(backend *self, void (*kernel)(Parameters...), unsigned blocks, unsigned threads,
                        size_t shared_bytes, const Parameters &...arguments) {
    cudaStream_t stream = cuda_enter(self);
    if (blocks == 0 || self->fault.status != CUBESUM_OK)
        return;
    void *pointers[] = {(void *)&arguments...};
    cuda_check(self, cudaLaunchKernel((const void *)kernel, blocks, threads, pointers, shared_bytes, stream),
               "to launch a kernel");
}

/* How many of `blocks` the GPU runs at once. */
template <typename Kernel>
static uint64_t blocks_at_once(backend *self, Kernel kernel, uint64_t blocks, size_t shared_bytes) {
    uint64_t multiprocessors = cuda_of(self)->multiprocessors;
    int resident = 1;
    if (blocks > multiprocessors) {
        cuda_enter(self);
        cuda_check(
            self,
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, BLOCK_THREADS, shared_bytes),
            "to size a kernel");
    }
    return min_u64(min_u64(blocks, MAX_BLOCKS), max_u64(resident, 1) * multiprocessors);
}

/* For a kernel that strides over its work, and so may get fewer than `blocks`. */
template <typename... Parameters>
static void launch(backend *self, void (*kernel)(Parameters...), uint64_t blocks, size_t shared_bytes,
                   const Parameters &...arguments) {
    launch_grid(self, kernel, blocks_at_once(self, kernel, blocks, shared_bytes), BLOCK_THREADS, shared_bytes,
                arguments...);
}

static __device__ __forceinline__ uint64_t grid_thread() {
    return (uint64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x;
}

static __device__ __forceinline__ uint64_t grid_threads() { return (uint64_t)gridDim.x * BLOCK_THREADS; }

static __device__ __forceinline__ uint64_t grid_warp() { return grid_thread() / WARP_LANES; }

static __device__ __forceinline__ uint64_t grid_warps() { return grid_threads() / WARP_LANES; }

/* The interpreter keeps its elements in shared memory while they fit, else in scratch of bounded size. */
struct interpreter_plan {
    uint64_t blocks, shared_bytes, scratch_bytes;
};

static inline interpreter_plan plan_interpreter(const backend *self, const bytecode *code, unsigned rounds,
                                                uint64_t groups) {
    const uint64_t shared_limit = 40 << 10, scratch_limit = 256 << 20, blocks_per_multiprocessor = 4;
    uint64_t block_bytes = interpreter_elements(code, rounds) * sizeof(element) * BLOCK_THREADS;
    if (block_bytes <= shared_limit)
        return {blocks_for(groups), block_bytes, 0};
    uint64_t most = min_u64(cuda_of(self)->multiprocessors * blocks_per_multiprocessor,
                            max_u64(1, scratch_limit / block_bytes));
    uint64_t blocks = min_u64(blocks_for(groups), most);
    return {blocks, 0, blocks * block_bytes};
}
