/* The communicator over MPI. It always carries the host's words, and NCCL may carry the GPU's. */
#pragma once

#include "cubesum/mpi.h"
#include "wait.h"

typedef struct heartbeat heartbeat;

typedef struct mpi_comm {
    cubesum_comm base;
    MPI_Comm ranks;
    cubesum_mpi_options options;
    watch guard;
    heartbeat *heartbeat; /* NULL if there is none */
    size_t chunk_words; /* longer messages go in chunks: MPI counts are ints, and each chunk shows progress */
    /* A chunk and its check word. MPI writes here, so a sum that timed out never touches the caller's memory.
     */
    uint64_t *chunk;
    struct mailbox *mailboxes; /* the same for exchanges, from the first one on */
    struct own_nccl *nccl;
    cubesum_error nccl_failure;
    bool shares_gpus, is_one_host; /* of any rank, and of all */
    char fallback[256];
} mpi_comm;

cubesum_status mpi_status(int result, const char *doing, cubesum_error *error);
cubesum_status mpi_await(mpi_comm *comm, MPI_Request *request, const char *doing, cubesum_error *error);

uint64_t mpi_check_word(const uint64_t *words, size_t count, int ranks);

/* In host memory, with words that show whether all arrived intact. */
cubesum_status mpi_exchange(cubesum_comm *self, const parcel *parcels, cubesum_error *error);
cubesum_status mpi_sum(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error);
