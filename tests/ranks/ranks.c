#include "ranks.h"

int world_rank;

void start_mpi(int thread_level) {
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level, &provided);
    assert_int_equal(provided, thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
}

cubesum_status try_to_join(cubesum_comm **comm, MPI_Comm ranks, cubesum_mpi_options options) {
    options.size = sizeof options;
    options.backend = test_backend;
    return cubesum_comm_create_mpi(comm, ranks, &options, &test_error);
}

cubesum_comm *joined(MPI_Comm ranks, double timeout_seconds) {
    cubesum_comm *comm;
    EXPECT_OK(try_to_join(&comm, ranks, (cubesum_mpi_options){.timeout_seconds = timeout_seconds}));
    return comm;
}

cubesum_status try_to_move(cubesum_comm *comm, rank_work move, size_t bytes) {
    cubesum_context *context = test_context((cubesum_context_options){.comm = comm, .threads = 1});
    cubesum_status status = move(context, &bytes, &test_error);
    cubesum_context_destroy(context);
    return status;
}

void expect_the_proof_of_one_process(cubesum_comm *comm) {
    example *job = example_create(CUBESUM_GOLDILOCKS, CUBESUM_HIGH, 5000, 300, 1);
    cubesum_context *alone = test_context((cubesum_context_options){.threads = 1});
    cubesum_context *together = test_context((cubesum_context_options){.comm = comm});
    cubesum_proof *expected = example_prove(job, alone), *proof = example_prove(job, together);
    assert_memory_equal(proof->bytes, expected->bytes, expected->byte_count);
    cubesum_proof_destroy(proof);
    cubesum_proof_destroy(expected);
    cubesum_context_destroy(together);
    cubesum_context_destroy(alone);
    example_destroy(job);
    cubesum_comm_destroy(comm);
}
