/* The library inside a host program that started MPI itself. Run on 3 ranks. */
#include "comm/mpi_comm.h"
#include "tests/support/example.h"

static int world_rank;

static cubesum_comm *joined(MPI_Comm ranks, double timeout_seconds) {
    cubesum_comm *comm;
    cubesum_mpi_options options = {
        .size = sizeof options, .backend = test_backend, .timeout_seconds = timeout_seconds};
    EXPECT_OK(cubesum_comm_create_mpi(&comm, ranks, &options, &test_error));
    return comm;
}

static void expect_the_proof_of_one_process(cubesum_comm *comm) {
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

static void long_messages_go_in_chunks(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    ((mpi_comm *)comm)->chunk_words = 7;
    expect_the_proof_of_one_process(comm);
}

static void parts_of_the_world_prove_apart(void **state) {
    (void)state;
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, 0, &part);
    cubesum_comm *comm = joined(part, 0);
    MPI_Comm_free(&part);
    assert_int_equal(comm->ranks, world_rank % 2 ? 1 : 2);
    expect_the_proof_of_one_process(comm);
}

/* The last rank comes only once the others have given up; that also lets MPI finish their collective. */
static void a_late_peer_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    if (world_rank < 2) {
        ((mpi_comm *)comm)->timeout_seconds = 0.1;
        EXPECT_ERROR(cubesum_comm_agree(comm, CUBESUM_OK, &test_error), CUBESUM_FAILED, "timed out");
        assert_false(test_error.shared);
        EXPECT_ERROR(cubesum_comm_agree(comm, CUBESUM_OK, &test_error), CUBESUM_FAILED, "broke");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 2)
        EXPECT_OK(cubesum_comm_agree(comm, CUBESUM_OK, &test_error));
    MPI_Barrier(MPI_COMM_WORLD);
    cubesum_comm_destroy(comm);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    cubesum_comm *too_early;
    EXPECT_ERROR(cubesum_comm_create_mpi(&too_early, MPI_COMM_WORLD, NULL, &test_error), CUBESUM_INVALID,
                 "running");
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_messages_go_in_chunks),
        cmocka_unit_test(parts_of_the_world_prove_apart),
        cmocka_unit_test(a_late_peer_times_out),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
