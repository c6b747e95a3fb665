/* Launching a kernel, and a thread's place in its grid. */
#pragma once

#include "state.cuh"

/* Blocks are whole warps, and kernels keep every lane until their last warp-wide step. A thread adds one limb
 * to a sum, so a launch adds at most 2^19 and 2^13 ranks cannot wrap a word. */
enum { BLOCK_WARPS = 4, BLOCK_THREADS = WARP_LANES * BLOCK_WARPS, MAX_BLOCKS = 4096 };

static inline uint64_t blocks_for(uint64_t threads) { return divide_up(threads, BLOCK_THREADS); }

/* An early kernel may start while the one before it runs, which hides its launch. It calls await_last_kernel
 * before it touches what that one does. */
template <typename... Parameters>
static void launch_maybe_early(backend *self, cudaStream_t stream, bool is_early,
                               void (*kernel)(Parameters...), uint64_t blocks, unsigned threads,
                               size_t shared_bytes, const Parameters &...arguments) {
    if (blocks == 0 || self->fault.status != CUBESUM_OK)
        return;
    void *pointers[] = {(void *)&arguments...};
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), shared_bytes,
                                 stream,       &early,        is_early && cuda_of(self)->has_early_kernels};
    cuda_check(self,
               blocks > INT32_MAX ? cudaErrorInvalidConfiguration
                                  : cudaLaunchKernelExC(&config, (const void *)kernel, pointers),
               "to launch a kernel");
}

DEVICE void await_last_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

/* Without this, an early kernel starts only when this one's blocks have ended. */
DEVICE void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <typename... Parameters>
static void launch_on(backend *self, cudaStream_t stream, void (*kernel)(Parameters...), uint64_t blocks,
                      unsigned threads, size_t shared_bytes, const Parameters &...arguments) {
    launch_maybe_early(self, stream, false, kernel, blocks, threads, shared_bytes, arguments...);
}

template <typename... Parameters>
static void launch_grid(backend *self, void (*kernel)(Parameters...), uint64_t blocks, unsigned threads,
                        const Parameters &...arguments) {
    launch_on(self, cuda_enter(self), kernel, blocks, threads, 0, arguments...);
}

/* How many of `blocks` the GPU runs at once. */
template <typename Kernel> static uint64_t blocks_at_once(backend *self, Kernel kernel, uint64_t blocks) {
    uint64_t multiprocessors = self->multiprocessors;
    int resident = 1;
    if (blocks > multiprocessors) {
        cuda_enter(self);
        cuda_check(self, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, BLOCK_THREADS, 0),
                   "to size a kernel");
    }
    return min_u64(min_u64(blocks, MAX_BLOCKS), max_u64(resident, 1) * multiprocessors);
}

/* For a kernel that strides over its work, and so may get fewer than `blocks`. */
template <typename... Parameters>
static void launch(backend *self, void (*kernel)(Parameters...), uint64_t blocks,
                   const Parameters &...arguments) {
    launch_grid(self, kernel, blocks_at_once(self, kernel, blocks), BLOCK_THREADS, arguments...);
}

DEVICE unsigned lane_index() { return threadIdx.x % WARP_LANES; }

DEVICE unsigned warp_index() { return threadIdx.x / WARP_LANES; }

DEVICE uint64_t grid_thread() { return (uint64_t)blockIdx.x * BLOCK_THREADS + threadIdx.x; }

DEVICE uint64_t grid_threads() { return (uint64_t)gridDim.x * BLOCK_THREADS; }

DEVICE uint64_t grid_warp() { return grid_thread() / WARP_LANES; }

DEVICE uint64_t grid_warps() { return grid_threads() / WARP_LANES; }
