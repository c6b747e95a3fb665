/* What the files of the CUDA back end share: its state, and launching. */
#pragma once

#include "kernels/backend.h"
#include "slots.h"

#include <cuda_runtime.h>
#include <pthread.h>

/* Blocks are whole warps, and kernels keep every lane until their last warp-wide step. A thread adds one limb
 * to a sum, so a launch adds at most 2^19 and 2^13 ranks cannot wrap a word. */
enum { BLOCK_WARPS = 4, BLOCK_THREADS = WARP_LANES * BLOCK_WARPS, MAX_BLOCKS = 4096 };

/* By measurement on an H200's host: two stages reach 60% of the link's rate, and four 95%. */
enum { UPLOAD_STAGES = 4 };

/* Pinned host memory, and the moment when the uploads from it are done. */
struct upload_stage {
    void *block;
    size_t bytes;
    cudaEvent_t is_free;
};

/* Kernel arguments that are too many for a launch. The host fills its side, and posts that in one upload. */
struct job_board {
    char *host, *device;
    size_t used, host_bytes, device_bytes;
};

enum { BOARD_ALIGNMENT = 16, PROGRAM_BUCKETS = 1024 };

/* A narrow launch cannot fill the GPU. The two kinds have their own streams, so neither queues behind the
 * other. */
enum launch_width { NARROW_LAUNCH, WIDE_LAUNCH, LAUNCH_WIDTHS };

/* With the back end's own, which takes wide launches too, these are as many as the driver has queues by
 * default. */
enum { NARROW_STREAMS = 5, SIDE_STREAMS = 7 };

struct side_streams {
    cudaStream_t streams[SIDE_STREAMS]; /* the narrow ones first */
    cudaEvent_t forked, joined;
    bool may_be_used, is_used[SIDE_STREAMS]; /* since the fork, as are the turns */
    unsigned turns[LAUNCH_WIDTHS];
};

struct program_store {
    struct stored_program *buckets[PROGRAM_BUCKETS];
    size_t count, instruction_count;
    struct workshop *compiler;
    bool has_waiting_orders; /* which the workshop has not been told to compile */
    bool has_ended_job;
};

/* A block that another thread takes from the memory pool, only so that the pool grows. */
struct pool_growth {
    pthread_t thread;
    bool is_under_way;
    size_t bytes;
    void *block;
};

struct cuda_backend {
    backend base;
    int device, architecture, multiprocessors;
    bool owns_stream;
    cudaMemPool_t pool;
    pool_growth growth;
    upload_stage stages[UPLOAD_STAGES];
    unsigned lent_stage;
    struct mailbox *mail;
    job_board board;
    side_streams sides;
    program_store programs;
};

extern const kernel_ops cuda_kernels_babybear, cuda_kernels_koalabear, cuda_kernels_goldilocks;

/* transfer.cu */
void cuda_open_transfers(backend *self);
void cuda_close_transfers(backend *self);
void cuda_upload(backend *self, void *to, size_t to_pitch, const void *host, size_t host_pitch, size_t bytes,
                 size_t count);
void cuda_download(backend *self, void *host, size_t host_pitch, const void *from, size_t from_pitch,
                   size_t bytes, size_t count);
void *cuda_next_stage(backend *self, size_t bytes);
cubesum_status cuda_take(backend *self, uint64_t *host, uint64_t *words, size_t count, cubesum_error *error);
cubesum_status cuda_finish(backend *self, cubesum_error *error);

/* board.cu. Room comes in multiples of BOARD_ALIGNMENT, lasts until more is taken, and is NULL on a fault. */
void *cuda_board_take(backend *self, size_t bytes);
void cuda_board_post(backend *self);
void cuda_close_board(backend *self);

/* streams.cu. Launches between a fork and its join take the streams in turn, and may run at once. */
void cuda_fork(backend *self, size_t launches);
cudaStream_t cuda_next_stream(backend *self, launch_width width);
void cuda_join(backend *self);
void cuda_close_streams(backend *self);

/* program/ */
extern const code_ops cuda_code_ops;
void cuda_forget_programs(backend *self);

void cuda_hash_level(backend *self, const merkle_level *job);
void cuda_reverse_rows(backend *self, const ntt_columns *job);

static inline cuda_backend *cuda_of(const backend *self) { return (cuda_backend *)self; }

static inline bool cuda_check(backend *self, cudaError_t result, const char *doing) {
    if (result != cudaSuccess && self->fault.status == CUBESUM_OK)
        cubesum_error_set(&self->fault, CUBESUM_FAILED, "the GPU failed %s: %s", doing,
                          cudaGetErrorString(result));
    return result == cudaSuccess;
}

/* For the back end's own needs, whose failure is a fault. */
static inline void *cuda_allocate_own(backend *self, size_t bytes) {
    void *block = self->ops->allocate(self, bytes);
    cuda_check(self, block ? cudaSuccess : cudaErrorMemoryAllocation, "to allocate");
    return block;
}

/* Makes the back end's device current, and gives its stream. */
static inline cudaStream_t cuda_enter(backend *self) {
    cuda_check(self, cudaSetDevice(cuda_of(self)->device), "to become current");
    return (cudaStream_t)self->stream;
}

static inline uint64_t blocks_for(uint64_t threads) { return divide_up(threads, BLOCK_THREADS); }

template <typename... Parameters>
static void launch_on(backend *self, cudaStream_t stream, void (*kernel)(Parameters...), uint64_t blocks,
                      unsigned threads, size_t shared_bytes, const Parameters &...arguments) {
    if (blocks == 0 || self->fault.status != CUBESUM_OK)
        return;
    void *pointers[] = {(void *)&arguments...};
    cuda_check(self,
               blocks > INT32_MAX
                   ? cudaErrorInvalidConfiguration
                   : cudaLaunchKernel((const void *)kernel, blocks, threads, pointers, shared_bytes, stream),
               "to launch a kernel");
}

template <typename... Parameters>
static void launch_grid(backend *self, void (*kernel)(Parameters...), uint64_t blocks, unsigned threads,
                        const Parameters &...arguments) {
    launch_on(self, cuda_enter(self), kernel, blocks, threads, 0, arguments...);
}

/* How many of `blocks` the GPU runs at once. */
template <typename Kernel> static uint64_t blocks_at_once(backend *self, Kernel kernel, uint64_t blocks) {
    uint64_t multiprocessors = cuda_of(self)->multiprocessors;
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
