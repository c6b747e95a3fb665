/* Ranks over MPI and NCCL. This is the library cubesum_mpi; the core library links neither. */
#ifndef CUBESUM_MPI_H
#define CUBESUM_MPI_H

#include "context.h"

#include <mpi.h>

CUBESUM_BEGIN_DECLARATIONS

#define CUBESUM_DEFAULT_TIMEOUT_SECONDS 300

typedef enum cubesum_transport {
    CUBESUM_TRANSPORT_AUTO = 0, /* NCCL when several ranks have a GPU each, else MPI */
    CUBESUM_TRANSPORT_MPI = 1,
    /* If ranks share a GPU, this sets NCCL_HOSTID in the environment so that NCCL accepts them, and on a
     * single host NCCL_SOCKET_IFNAME and NCCL_IB_DISABLE. That is slow, and meant for tests. */
    CUBESUM_TRANSPORT_NCCL = 2
} cubesum_transport;

typedef struct cubesum_mpi_options {
    size_t size;
    cubesum_backend backend; /* AUTO takes CUDA if every rank sees a GPU */
    cubesum_transport transport;
    double timeout_seconds; /* the longest wait for a peer; 0 for the default */
} cubesum_mpi_options;

/* Collective over `ranks`, which is duplicated. Gives each rank a GPU near its cores. The caller starts and
 * finishes MPI; the library calls it only from the calling thread. `options` may be NULL. */
CUBESUM_API cubesum_status cubesum_comm_create_mpi(cubesum_comm **comm, MPI_Comm ranks,
                                                   const cubesum_mpi_options *options, cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
