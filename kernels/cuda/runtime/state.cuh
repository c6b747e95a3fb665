/* The CUDA back end's state, and how a failed call becomes its fault. */
#pragma once

#include "kernels/backend.h"

#include <cuda_runtime.h>
#include <pthread.h>

/* By measurement on an H200's host: two stages reach 60% of the link's rate, and four 95%. */
enum { UPLOAD_STAGES = 4 };

/* Pinned host memory, and the moment when the uploads from it are done. */
struct upload_stage {
    void *block;
    size_t bytes;
    cudaEvent_t is_free;
};

/* Kernel arguments that are too many for a launch. The host fills its side, and posts that in one upload. */
struct descriptor_buffer {
    char *host, *device;
    size_t used, host_bytes, device_bytes;
};

enum { DESCRIPTOR_ALIGNMENT = 16, PROGRAM_BUCKETS = 1024 };

/* A narrow launch cannot fill the GPU. The two kinds have their own streams, so neither queues behind the
 * other. */
enum launch_width { NARROW_LAUNCH, WIDE_LAUNCH, LAUNCH_WIDTHS };

/* With the back end's own, which takes wide launches too, these are as many as the driver has queues by
 * default. */
enum { NARROW_STREAMS = 5, SIDE_STREAMS = 7 };

struct side_streams {
    cudaStream_t streams[SIDE_STREAMS]; /* the narrow ones first */
    cudaEvent_t forked, joined, marked;
    cudaStream_t left;                       /* the back end's own, during a detour */
    bool may_be_used, is_used[SIDE_STREAMS]; /* since the fork, as are the turns */
    unsigned turns[LAUNCH_WIDTHS];
};

struct program_store {
    struct stored_program *buckets[PROGRAM_BUCKETS];
    size_t count, instruction_count;
    struct compile_pool *compiler;
    bool has_waiting_orders; /* which the compile pool has not been told to compile */
    bool has_ended_job;
};

/* A block that another thread takes from the memory pool. */
struct coming_block {
    pthread_t thread;
    bool is_under_way;
    size_t bytes;
    void *block;
};

struct cuda_backend {
    backend base;
    int device, architecture;
    bool owns_stream;
    bool has_early_kernels; /* they were compiled for sm_90 or later */
    cudaMemPool_t pool;
    coming_block coming;
    upload_stage stages[UPLOAD_STAGES];
    unsigned lent_stage;
    struct result_buffer *results;
    descriptor_buffer descriptors;
    side_streams sides;
    program_store programs;
};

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
