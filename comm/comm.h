/* Moving words between ranks: sums of u64, the all-to-all and the allgather. A transport needs only the
 * first. */
#pragma once

#include "cubesum/callbacks.h"
#include "kernels/base/clock.h"

#include <stdatomic.h>

/* Kernels count on this bound to keep their sums from wrapping. */
enum { MAX_RANKS = 1 << 13 };

typedef cubesum_parcel parcel;

/* The most that a rank sends, and that it receives, in one round of an all-to-all. */
enum { HOST_ROUND_BYTES = 1 << 23, DEVICE_ROUND_BYTES = 1 << 28 };

/* What a rank has sent. Bytes are those that it asked to have summed, or to have taken to other ranks. */
typedef struct traffic {
    uint64_t collectives, bytes;
} traffic;

struct cubesum_comm {
    const char *name;
    int rank, ranks;
    atomic_bool is_broken; /* the ranks are out of step, or one is lost, so nothing more can be sent */
    const cubesum_error *_Atomic failure; /* why, if it was a heartbeat that found out; else NULL */

    traffic sent;
    double waited_ms; /* in collectives; in those on the device only if the transport can tell, and adds it */

    bool has_old_gpu; /* some rank's has no tensor cores, so no rank may plan for them */

    /* This rank's place. */
    cubesum_backend backend;
    int device;
    int cores;                 /* 0 if unknown */
    bool shares_cores;         /* with threads that have work, so its waits sleep rather than spin */
    int host_ranks, gpu_ranks; /* on its host and on its GPU, itself included; 0 if unknown */
    const char *fallback;      /* why the back end is the CPU, if that was not asked for */
    bool has_unusable_gpu;     /* this rank was given one, and the back end did not start there */
    const char *nccl_failure;  /* why NCCL did not start, if MPI has taken its place */

    /* In place, in host memory. No call waits for a peer without a deadline. */
    cubesum_status (*sum)(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error);
    /* In place, in device memory, after the stream's work; done when it returns. May be NULL. */
    cubesum_status (*sum_on_device)(cubesum_comm *self, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error);
    /* One round of an all-to-all, with a parcel for each rank, of which this rank's is empty. They are
     * ordered as the sums are. Either may be NULL. */
    cubesum_status (*exchange)(cubesum_comm *self, const parcel *parcels, cubesum_error *error);
    cubesum_status (*exchange_on_device)(cubesum_comm *self, const parcel *parcels, void *stream,
                                         cubesum_error *error);
    /* Gives every rank all ranks' blocks, which lie side by side in device memory. May be NULL. */
    cubesum_status (*gather_on_device)(cubesum_comm *self, void *blocks, size_t block_bytes, void *stream,
                                       cubesum_error *error);
    /* Tells the peers why this rank has fallen out of step, where there is a way to. May be NULL. */
    void (*report)(cubesum_comm *self, const cubesum_error *failure);
    void (*destroy)(cubesum_comm *self);
};

/* A single process. */
cubesum_comm comm_solo(cubesum_backend kind, int device);

/* The words of the one collective that an agreement takes if nothing failed, and of its longest otherwise. */
enum { AGREEMENT_WORDS = 11, LONGEST_AGREEMENT_WORDS = 129 };

/* cubesum_comm_agree, which also fails unless all ranks give the same fingerprint. */
cubesum_status comm_share_outcome(cubesum_comm *comm, cubesum_status status, uint64_t fingerprint,
                                  cubesum_error *error);

/* The same, written so that a reader of the caller sees that a failure never turns into success. */
static inline cubesum_status comm_agree(cubesum_comm *comm, cubesum_status status, uint64_t fingerprint,
                                        cubesum_error *error) {
    cubesum_status agreed = comm_share_outcome(comm, status, fingerprint, error);
    return agreed == CUBESUM_OK ? status : agreed;
}

/* Costs one load. Long local work calls it now and then, to stop soon after a peer is lost. */
static inline cubesum_status comm_check(const cubesum_comm *comm, cubesum_error *error) {
    if (!comm->is_broken)
        return CUBESUM_OK;
    const cubesum_error *failure = comm->failure;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "%s",
                        failure ? failure->message : "the communicator broke in an earlier call");
}

/* For a step that the other ranks wait on. Returns `status`. */
static inline cubesum_status comm_break_on(cubesum_comm *comm, cubesum_status status) {
    if (status != CUBESUM_OK && comm->ranks > 1)
        comm->is_broken = true;
    return status;
}

static inline void count_collective(traffic *sent, int ranks, size_t words) {
    sent->collectives += ranks > 1;
    sent->bytes += ranks > 1 ? words * sizeof(uint64_t) : 0;
}

/* The two sums, as everything outside a communicator calls them. */
static inline cubesum_status comm_sum(cubesum_comm *comm, uint64_t *words, size_t count,
                                      cubesum_error *error) {
    double mark = 0;
    count_collective(&comm->sent, comm->ranks, count);
    if (comm->ranks > 1)
        clock_lap_ms(&mark);
    cubesum_status status = comm->sum(comm, words, count, error);
    if (comm->ranks > 1)
        comm->waited_ms += clock_lap_ms(&mark);
    return comm_break_on(comm, status);
}

static inline cubesum_status comm_sum_on_device(cubesum_comm *comm, uint64_t *words, size_t count,
                                                void *stream, cubesum_error *error) {
    count_collective(&comm->sent, comm->ranks, count);
    return comm_break_on(comm, comm->sum_on_device(comm, words, count, stream, error));
}

/* Stands in for a communicator's `exchange`. `scratch` has HOST_ROUND_BYTES. */
cubesum_status comm_exchange_by_sums(cubesum_comm *comm, const parcel *parcels, uint64_t *scratch,
                                     cubesum_error *error);
