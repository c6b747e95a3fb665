#include <cubesum/mpi.h>

int main(void) {
    cubesum_comm *comm = NULL;
    cubesum_error error;
    MPI_Init(NULL, NULL);
    cubesum_status status = cubesum_comm_create_mpi(&comm, MPI_COMM_WORLD, NULL, &error);
    puts(status == CUBESUM_OK ? "joined" : error.message);
    cubesum_comm_destroy(comm);
    MPI_Finalize();
    return (int)status;
}
