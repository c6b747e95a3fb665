/* The communicator over MPI. It always carries the host's words, and NCCL may carry the GPU's. */
#pragma once

#include "cubesum/mpi.h"
#include "placement/seat.h"
#include "wait.h"

typedef struct heartbeat heartbeat;

typedef struct mpi_comm {
    cubesum_comm base;
    MPI_Comm ranks;
    cubesum_mpi_options options;
    watch guard;
    heartbeat *pulse;   /* NULL if there is none */
    size_t chunk_words; /* longer messages go in chunks: MPI counts are ints, and each chunk shows progress */
    /* A chunk and its check word. MPI writes here, so a sum that timed out never touches the caller's memory.
     */
    uint64_t *chunk;
    struct own_nccl *nccl;
    cubesum_error nccl_failure;
    seat seat;
} mpi_comm;

cubesum_status check_mpi(int result, const char *doing, cubesum_error *error);
cubesum_status mpi_await(mpi_comm *comm, MPI_Request *request, const char *doing, cubesum_error *error);
cubesum_status mpi_sum(cubesum_comm *self, uint64_t *words, size_t count, cubesum_error *error);

/* Collective. Starts NCCL, and has it carry the GPU's words. After a shared error MPI can go on alone. */
cubesum_status own_nccl_start(mpi_comm *comm, cubesum_error *error);
void own_nccl_close(mpi_comm *comm);
