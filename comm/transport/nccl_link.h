/* Sums, gathers and exchanges in device memory over an NCCL communicator, whoever made it. */
#pragma once

#include "wait.h"

#include <nccl.h>

/* NCCL is slow to start, to connect and to close, however short the timeout. */
enum { SLOW_NCCL_SECONDS = 60 };

/* A prime, as most counts are multiples of a power of two. */
enum { KNOWN_COUNTS = 1021 };

/* A collective whose size is the same on every rank. */
typedef enum uniform_kind { NCCL_SUM, NCCL_GATHER, UNIFORM_KINDS } uniform_kind;

typedef struct uniform_call {
    uniform_kind kind;
    uint64_t *words;
    size_t count; /* of a sum, or of one rank's block */
} uniform_call;

typedef struct nccl_link nccl_link;
typedef ncclResult_t nccl_call(nccl_link *link);

struct nccl_link {
    ncclComm_t handle;
    bool owns_handle;
    int device;
    watch *guard;
    cudaStream_t stream;     /* the link's own */
    cudaEvent_t is_reached;  /* once the work before a collective is done */
    bool is_behind_own_work; /* as far as the host has seen */
    double own_work_ended;
    double waited_seconds; /* from then on, in the last collective */
    bool is_warm;
    size_t known_counts[UNIFORM_KINDS][KNOWN_COUNTS]; /* that NCCL has the connections for */

    /* The call that is made aside, and the arguments of a collective. */
    struct {
        nccl_call *call;
        uniform_call uniform;
        parcel *parcels; /* the link's own copy, as the call may outlast its caller */
        int ranks;
        ncclResult_t result;
        atomic_bool is_settled; /* by its return or by the end of the wait, whichever is first */
    } aside;

    bool is_stuck; /* that call outlasted its wait, and keeps the link for good */
};

static inline cubesum_status cuda_status(cudaError_t result, const char *doing, cubesum_error *error) {
    if (result == cudaSuccess)
        return CUBESUM_OK;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "the GPU failed while %s: %s", doing,
                        cudaGetErrorString(result));
}

cubesum_status nccl_status(ncclResult_t result, const char *doing, cubesum_error *error);

/* Given the device, makes that current and opens the stream. */
cubesum_status nccl_link_open(nccl_link *link, cubesum_error *error);

/* Makes a call that may block for ever on a thread of its own. If the call returns only after the wait has
 * failed, that thread aborts a handle that the link owns. */
cubesum_status nccl_link_call_aside(nccl_link *link, nccl_call *call, peer_wait *wait, cubesum_error *error);

/* In place, after the stream's work; done when it returns. The link's device must be current. */
cubesum_status nccl_link_sum(nccl_link *link, uint64_t *words, size_t count, cudaStream_t stream,
                             cubesum_error *error);

/* The same for an allgather. */
cubesum_status nccl_link_gather(nccl_link *link, void *blocks, size_t block_bytes, cudaStream_t stream,
                                cubesum_error *error);

/* The same for one round of an all-to-all. */
cubesum_status nccl_link_exchange(nccl_link *link, const parcel *parcels, cudaStream_t stream,
                                  cubesum_error *error);

/* Collective. Sums of every order of size, so that NCCL connects, takes its memory and shows that it works.
 */
cubesum_status nccl_link_warm_up(nccl_link *link, cubesum_error *error);

/* Leaves the NCCL communicator as it is, and never waits. Not for a link that is stuck. */
void nccl_link_close(nccl_link *link);
