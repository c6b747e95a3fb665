/* Where work runs: a back end, its memory, and the ranks that share the job. */
#ifndef CUBESUM_CONTEXT_H
#define CUBESUM_CONTEXT_H

#include "status.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_context cubesum_context;

/* The ranks of a job, from <cubesum/mpi.h>, <cubesum/nccl.h> or <cubesum/callbacks.h>. A call marked
 * "collective" is made by all ranks in the same order, and returns the same results on each. Its error is
 * either `shared`, or this rank's alone: then the communicator is broken, and the caller should end the job.
 */
typedef struct cubesum_comm cubesum_comm;

typedef enum cubesum_backend {
    CUBESUM_BACKEND_AUTO = 0, /* CUDA if there is a usable GPU */
    CUBESUM_BACKEND_CPU = 1,
    CUBESUM_BACKEND_CUDA = 2
} cubesum_backend;

typedef struct cubesum_context_options {
    size_t size;
    cubesum_comm *comm; /* NULL for one process; it outlives the context, and picks back end and device */
    cubesum_backend backend;
    int device;  /* CUDA ordinal; calls make it the thread's current device */
    int threads; /* on the host; 0 takes this rank's share of the cores */
    /* A cudaStream_t that orders all GPU work. NULL makes a stream that waits for the default stream. */
    void *stream;
    /* Both or neither: memory of the back end, aligned to 16 bytes and usable in stream order. `allocate`
     * returns NULL when there is none. No work on a block is pending when it is released. */
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block, size_t bytes);
    void *user;
    /* The most back-end memory to hold at once; tables that do not fit are streamed. 0 takes this rank's
     * share of what is free now, or with your allocator all there is. */
    size_t memory_limit;
    /* May be NULL. Called often during long work, with `user`, from the thread that asked for that work. */
    void (*progress)(void *user, const char *doing, double fraction_done);
    /* If not 0, every call deals rows as a commitment of so many slabs does, and cubesum_context_rows says
     * so. One copy of a table then serves both a commitment and your sessions. */
    unsigned slabs;
} cubesum_context_options;

typedef struct cubesum_context_info {
    cubesum_backend backend; /* never AUTO */
    int device;              /* the CUDA ordinal, or -1 on the CPU */
    const char *device_name; /* the GPU's or the processor's name */
    const char *fallback;    /* why AUTO took the CPU, or NULL */
    const char *comm;        /* what joins the partial sums: "none", "mpi", "nccl" or "callbacks" */
    int rank, ranks, threads;
    const char *cache_failure; /* why code that was prepared could not be kept on disk, or NULL */
} cubesum_context_info;

/* Opens a back end. A context keeps freed memory for its next job, until it is destroyed.
 * In:      `options`, which is copied, or NULL for the defaults.
 * Out:     `context`, for cubesum_context_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_FAILED if the back end is CUBESUM_BACKEND_CUDA and no GPU is usable. */
CUBESUM_API cubesum_status cubesum_context_create(cubesum_context **context,
                                                  const cubesum_context_options *options,
                                                  cubesum_error *error);

/* Frees a context. On a GPU this may first go on compiling for the cache, for about five seconds at most.
 * In:      `context`, whose sessions are destroyed already, or NULL. */
CUBESUM_API void cubesum_context_destroy(cubesum_context *context);

/* Tells what a context runs on.
 * Returns: a description that the context owns, and keeps current. */
CUBESUM_API const cubesum_context_info *cubesum_context_describe(const cubesum_context *context);

/* Collective. Tells all ranks whether any has failed. A rank that fails may call this in place of creating a
 * session, proving or verifying: the others then get its error there.
 * In:      `comm`, or NULL for one process; `status` and `error`, the outcome of this rank's own work. An
 *          error that is shared already returns at once.
 * Out:     `error`, that of the lowest rank that failed, marked `shared`.
 * Returns: that rank's status, or CUBESUM_OK if none failed. */
CUBESUM_API cubesum_status cubesum_comm_agree(cubesum_comm *comm, cubesum_status status,
                                              cubesum_error *error);

/* Frees a communicator. Collective, unless it is broken.
 * In:      `comm`, whose contexts are destroyed already, or NULL. */
CUBESUM_API void cubesum_comm_destroy(cubesum_comm *comm);

CUBESUM_END_DECLARATIONS
#endif
