/* A rank's arrival: it gathers all surveys, and takes the place that they give it. */
#pragma once

#include "comm/comm.h"
#include "cubesum/mpi.h"

/* It holds no pointer, and needs no freeing. */
typedef struct seat {
    bool shares_gpus, is_one_host; /* of any rank, and of all */
    char fallback[256];
} seat;

/* Collective. Fills in the communicator's members about this rank's place, and moves there if it may. */
cubesum_status take_place(cubesum_comm *self, seat *taken, const cubesum_mpi_options *options,
                          cubesum_error *error);

/* Collective. Fails on all ranks if one did not get its `block`. */
static inline cubesum_status agree_on_memory(cubesum_comm *comm, const void *block, cubesum_error *error) {
    cubesum_status own = block ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "out of memory");
    cubesum_status agreed = cubesum_comm_agree(comm, own, error);
    return agreed == CUBESUM_OK ? own : agreed;
}
