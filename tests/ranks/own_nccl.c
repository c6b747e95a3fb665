/* What a host program sees of the NCCL communicator that the library starts. Its ranks share a GPU. */
#include "engine/runtime/context.h"
#include "ranks.h"
#include "slow_nccl.h"

enum { TIMEOUT_SECONDS = 3 };

static cubesum_comm *joined_over_nccl(double timeout_seconds) {
    cubesum_comm *comm;
    cubesum_mpi_options options = {.transport = CUBESUM_TRANSPORT_NCCL, .timeout_seconds = timeout_seconds};
    EXPECT_OK(try_to_join(&comm, MPI_COMM_WORLD, options));
    return comm;
}

static void the_default_limit_leaves_out_what_nccl_takes(void **state) {
    (void)state;
    size_t free_bytes, total_bytes;
    assert_int_equal(cudaMemGetInfo(&free_bytes, &total_bytes), cudaSuccess);
    MPI_Barrier(MPI_COMM_WORLD);
    slow_nccl.bytes_to_take = world_rank == 0 ? free_bytes / 2 : 0;
    cubesum_context_options options = {.size = sizeof options, .comm = joined_over_nccl(0)};
    cubesum_context *context;
    EXPECT_OK(cubesum_context_create(&context, &options, &test_error));
    assert_in_range(context->memory_limit * (size_t)options.comm->gpu_ranks, 1, free_bytes / 4 * 3);
    cubesum_context_destroy(context);
    expect_the_proof_of_one_process(options.comm);
    cudaFree(slow_nccl.taken);
}

static void parcels_arrive(void **state) {
    (void)state;
    cubesum_comm *comm = joined_over_nccl(0);
    EXPECT_OK(try_to_exchange(comm, 4096));
    EXPECT_OK(try_to_exchange(comm, DEVICE_ROUND_BYTES / 2 + 4096));
    for (int again = 0; again < 2; again++)
        EXPECT_OK(try_to_move(comm, gather_blocks, 1 << 20));
    cubesum_comm_destroy(comm);
}

static void an_exchange_that_blocks_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined_over_nccl(TIMEOUT_SECONDS);
    slow_nccl.blocks = true;
    EXPECT_ERROR(try_to_exchange(comm, 4096), CUBESUM_FAILED, "timed out");
    slow_nccl.blocks = false;
    cubesum_comm_destroy(comm);
}

static void a_gather_that_blocks_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined_over_nccl(TIMEOUT_SECONDS);
    slow_nccl.blocks = true;
    EXPECT_ERROR(try_to_move(comm, gather_blocks, 4096), CUBESUM_FAILED, "timed out");
    slow_nccl.blocks = false;
    cubesum_comm_destroy(comm);
}

static void a_call_that_blocks_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined_over_nccl(TIMEOUT_SECONDS);
    uint64_t words[3] = {0}, *on_device = device_copy(words, sizeof words);
    slow_nccl.blocks = true;
    EXPECT_ERROR(comm_sum_on_device(comm, on_device, COUNT_OF(words), NULL, &test_error), CUBESUM_FAILED,
                 "timed out");
    cubesum_comm_destroy(comm);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    start_mpi(MPI_THREAD_MULTIPLE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_limit_leaves_out_what_nccl_takes), cmocka_unit_test(parcels_arrive),
        cmocka_unit_test(an_exchange_that_blocks_times_out), cmocka_unit_test(a_gather_that_blocks_times_out),
        cmocka_unit_test(a_call_that_blocks_times_out)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
