/* What the tests share whose ranks are processes. Those over MPI run on 3. */
#pragma once

#include "comm/transport/mpi_comm.h"
#include "tests/support/example.h"
#include "tests/support/parcels.h"

extern int world_rank;

void start_mpi(int thread_level);

/* From options that may be all zero. The error goes to test_error. */
cubesum_status try_to_join(cubesum_comm **comm, MPI_Comm ranks, cubesum_mpi_options options);
cubesum_comm *joined(MPI_Comm ranks, double timeout_seconds);

/* One of the collectives of parcels.h. The error goes to test_error. */
cubesum_status try_to_move(cubesum_comm *comm, rank_work move, size_t bytes);

static inline cubesum_status try_to_exchange(cubesum_comm *comm, size_t longest) {
    return try_to_move(comm, exchange_ragged_parcels, longest);
}

/* It then destroys the communicator. */
void expect_the_proof_of_one_process(cubesum_comm *comm);
