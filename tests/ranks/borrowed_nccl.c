/* Two processes share a GPU through their own NCCL communicator, and never start MPI. */
#include "cubesum/nccl.h"
#include "ranks.h"
#include "slow_nccl.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANKS = 2, TIMEOUT_SECONDS = 3 };

static int rank, line; /* a socket to the other process */

/* Rank 0's bytes go to rank 1. */
static void pass_on(void *bytes, size_t count) {
    assert_int_equal(
        rank == 0 ? send(line, bytes, count, MSG_NOSIGNAL) : recv(line, bytes, count, MSG_WAITALL), count);
}

static ncclResult_t settled(ncclComm_t handle) {
    ncclResult_t state = ncclInProgress;
    while (ncclCommGetAsyncError(handle, &state) == ncclSuccess && state == ncclInProgress)
        usleep(1000);
    return state;
}

static ncclComm_t start_nccl(bool blocks) {
    ncclUniqueId id;
    if (rank == 0)
        assert_int_equal(ncclGetUniqueId(&id), ncclSuccess);
    pass_on(&id, sizeof id);
    ncclComm_t handle = NULL;
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = blocks;
    ncclCommInitRankConfig(&handle, RANKS, id, rank, &config);
    assert_int_equal(settled(handle), ncclSuccess);
    return handle;
}

static cubesum_comm *borrow(ncclComm_t handle, double timeout_seconds) {
    cubesum_comm *comm;
    cubesum_nccl_options options = {.size = sizeof options, .timeout_seconds = timeout_seconds};
    EXPECT_OK(cubesum_comm_create_nccl(&comm, handle, &options, &test_error));
    assert_int_equal(comm->rank, rank);
    assert_string_equal(comm->name, "nccl");
    return comm;
}

static void expect_a_long_sum_of_host_words(cubesum_comm *comm) {
    const size_t count = 300001;
    uint64_t *words = zeroed(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = i << rank;
    EXPECT_OK(comm_sum(comm, words, count, &test_error));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(words[i], 3 * i);
    free(words);
}

/* The second loan shows that the first left the communicator alive. */
static void the_proof_is_that_of_one_process(void **state) {
    (void)state;
    for (int blocks = 0; blocks <= 1; blocks++) {
        ncclComm_t handle = start_nccl(blocks);
        expect_the_proof_of_one_process(borrow(handle, 0));
        cubesum_comm *again = borrow(handle, 0);
        expect_a_long_sum_of_host_words(again);
        EXPECT_OK(try_to_exchange(again, 1 << 20));
        cubesum_comm_destroy(again);
        ncclCommDestroy(handle);
    }
}

static void keep_stream_busy(void *unused) {
    (void)unused;
    sleep(2 * TIMEOUT_SECONDS);
}

static void own_work_on_the_stream_is_no_wait(void **state) {
    (void)state;
    ncclComm_t handle = start_nccl(true);
    cubesum_comm *comm = borrow(handle, TIMEOUT_SECONDS);
    uint64_t word = 21, *on_device = device_copy(&word, sizeof word);
    void *stream = device_stream_create();
    assert_int_equal(cudaLaunchHostFunc(stream, keep_stream_busy, NULL), cudaSuccess);
    EXPECT_OK(comm_sum_on_device(comm, on_device, 1, stream, &test_error));
    device_read(&word, on_device, sizeof word);
    assert_int_equal(word, 42);
    device_stream_destroy(stream);
    device_free(on_device);
    cubesum_comm_destroy(comm);
    ncclCommDestroy(handle);
}

/* The late rank comes once the other has given up, which lets the sum finish and NCCL close. */
static void a_late_peer_times_out(void **state) {
    (void)state;
    ncclComm_t handle = start_nccl(true);
    cubesum_comm *comm = borrow(handle, TIMEOUT_SECONDS);
    if (rank == 0) {
        EXPECT_ERROR(cubesum_comm_agree(comm, CUBESUM_OK, &test_error), CUBESUM_FAILED, "timed out");
        assert_false(test_error.shared);
    }
    pass_on(&(char){0}, 1);
    if (rank == 1)
        EXPECT_OK(cubesum_comm_agree(comm, CUBESUM_OK, &test_error));
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    cubesum_comm_destroy(comm);
    ncclCommDestroy(handle);
}

static void a_call_that_blocks_times_out(void **state) {
    (void)state;
    ncclComm_t handle = start_nccl(true);
    cubesum_comm *comm = borrow(handle, TIMEOUT_SECONDS);
    uint64_t words[3] = {0};
    slow_nccl.blocks = true;
    EXPECT_ERROR(comm_sum(comm, words, COUNT_OF(words), &test_error), CUBESUM_FAILED, "timed out");
    slow_nccl.blocks = false;
    cubesum_comm_destroy(comm);
    ncclCommAbort(handle);
}

static void bad_arguments_are_named(void **state) {
    (void)state;
    cubesum_comm *comm;
    ncclComm_t unused = (ncclComm_t)&comm;
    cubesum_nccl_options options = {.timeout_seconds = -1};
    EXPECT_ERROR(cubesum_comm_create_nccl(&comm, NULL, NULL, &test_error), CUBESUM_INVALID, "ranks is NULL");
    EXPECT_ERROR(cubesum_comm_create_nccl(&comm, unused, &options, &test_error), CUBESUM_INVALID, "sizeof");
    options.size = sizeof options;
    EXPECT_ERROR(cubesum_comm_create_nccl(&comm, unused, &options, &test_error), CUBESUM_INVALID, "timeout");
}

int main(int argument_count, char **arguments) {
    int ends[RANKS], outcome = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return EXIT_FAILURE;
    pid_t child = fork(); /* before CUDA starts, which a child could not use */
    if (child < 0)
        return EXIT_FAILURE;
    rank = child == 0;
    line = ends[rank];
    close(ends[!rank]);
    alarm(300); /* should the other process fail, NCCL would wait for it for ever */
    setenv("NCCL_HOSTID", rank == 0 ? "first" : "second", 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_proof_is_that_of_one_process),
        cmocka_unit_test(own_work_on_the_stream_is_no_wait),
        cmocka_unit_test(a_late_peer_times_out),
        cmocka_unit_test(a_call_that_blocks_times_out),
        cmocka_unit_test(bad_arguments_are_named),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (rank == 0)
        waitpid(child, &outcome, 0);
    return failures != 0 || outcome != 0;
}
