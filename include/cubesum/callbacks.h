/* Ranks over the caller's own transport. This needs neither MPI nor NCCL. */
#ifndef CUBESUM_CALLBACKS_H
#define CUBESUM_CALLBACKS_H

#include "context.h"

CUBESUM_BEGIN_DECLARATIONS

/* What a rank sends to one peer in an exchange, and where that peer's bytes go. */
typedef struct cubesum_parcel {
    const void *sent;
    size_t sent_bytes;
    void *received;
    size_t received_bytes;
} cubesum_parcel;

/* A sum replaces `count` words by their totals over all ranks, modulo 2^64. A callback is called on the
 * thread that called the library, and must itself give up on a lost peer. If it fails, the call returns
 * CUBESUM_FAILED with the callback's message, and the communicator is broken. */
typedef struct cubesum_comm_callbacks {
    size_t size;
    int rank, ranks;         /* up to 8,192 ranks, counted from 0 */
    cubesum_backend backend; /* AUTO takes CUDA if it starts on every rank's device */
    int device;              /* CUDA ordinal */
    cubesum_status (*sum)(void *user, uint64_t *words, size_t count, cubesum_error *error);
    /* On all ranks or none. It sums device memory in the order of `stream`, a cudaStream_t. If it returns
     * early, the library waits for the stream without a deadline. Without it, words go through the host. */
    cubesum_status (*sum_on_device)(void *user, uint64_t *words, size_t count, void *stream,
                                    cubesum_error *error);
    void (*release)(void *user); /* may be NULL; cubesum_comm_destroy calls it */
    void *user;
    /* On all ranks or none. An all-to-all in host memory; without it, sums do that work, and slowly. There is
     * a parcel for each rank, and this rank's is empty. Sizes are multiples of 16, may be 0, and are the same
     * at both ends. What is sent may overlap. A call sends at most 8 MiB, and receives at most as much. */
    cubesum_status (*exchange)(void *user, const cubesum_parcel *parcels, cubesum_error *error);
    /* On all ranks or none. The same for up to 256 MiB of device memory, in the order of `stream`. It may
     * return early like `sum_on_device`, but not keep `parcels`. Without it, bytes go through the host. */
    cubesum_status (*exchange_on_device)(void *user, const cubesum_parcel *parcels, void *stream,
                                         cubesum_error *error);
} cubesum_comm_callbacks;

/* Collective. Joins the ranks over your transport. Unless the back end is the CPU, this makes `device` the
 * current one.
 * In:      `callbacks`, which is copied. Its `user` outlives the communicator.
 * Out:     `comm`, for cubesum_comm_destroy.
 * Returns: CUBESUM_OK; CUBESUM_INVALID if the ranks disagree on their numbers, version or back end;
 *          CUBESUM_FAILED if a sum fails. After an error, `release` is not called. */
CUBESUM_API cubesum_status cubesum_comm_create_callbacks(cubesum_comm **comm,
                                                         const cubesum_comm_callbacks *callbacks,
                                                         cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
