/* The library inside a host program that started MPI itself, at a level that allows no heartbeat. */
#include "ranks.h"

static void long_messages_go_in_chunks(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    ((mpi_comm *)comm)->chunk_words = 7;
    expect_the_proof_of_one_process(comm);
}

static void parcels_arrive_in_one_round_or_many(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    EXPECT_OK(try_to_exchange(comm, 4096));
    EXPECT_OK(try_to_exchange(comm, HOST_ROUND_BYTES + 4096));
    EXPECT_OK(try_to_move(comm, gather_blocks, 4096));
    cubesum_comm_destroy(comm);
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

static void bad_options_of_one_rank_are_shared(void **state) {
    (void)state;
    cubesum_comm *comm;
    EXPECT_ERROR(try_to_join(&comm, MPI_COMM_WORLD, (cubesum_mpi_options){.timeout_seconds = -world_rank}),
                 CUBESUM_INVALID, "out of range (on rank 1)");
    assert_true(test_error.shared);
}

/* A later version may change every message but the first, which is spelt out here to hold it fixed. Its rank
 * has failed too, and even so is sent nothing more. */
static void greet_as_a_later_version(void) {
    const uint64_t one_failed_rank = 1 + ((uint64_t)1 << 32), version = 12345, square = version * version;
    uint64_t words[12] = {[0] = one_failed_rank,
                          [5] = version,
                          [10] = square,
                          [11] = 21 * one_failed_rank + 11 * version + square + 1};
    MPI_Comm own;
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &own, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Iallreduce(MPI_IN_PLACE, words, COUNT_OF(words), MPI_UINT64_T, MPI_SUM, own, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&own);
}

static void a_later_version_is_refused_at_once(void **state) {
    (void)state;
    cubesum_comm *comm;
    if (world_rank == 1)
        greet_as_a_later_version();
    else
        EXPECT_ERROR(try_to_join(&comm, MPI_COMM_WORLD, (cubesum_mpi_options){0}), CUBESUM_INVALID,
                     "different versions");
}

static const char *core_version = CUBESUM_VERSION;

const char *__wrap_cubesum_version(void); /* NOLINT(bugprone-reserved-identifier) */

const char *__wrap_cubesum_version(void) { return core_version; }

static void a_core_library_of_another_version_is_refused(void **state) {
    (void)state;
    cubesum_comm *comm;
    core_version = "0.0.1";
    EXPECT_ERROR(try_to_join(&comm, MPI_COMM_WORLD, (cubesum_mpi_options){0}), CUBESUM_INVALID,
                 "libcubesum of 0.0.1");
    core_version = CUBESUM_VERSION;
}

/* The last rank comes only once the others have given up; that also lets MPI finish their collective. */
static void a_late_peer_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    if (world_rank < 2) {
        ((mpi_comm *)comm)->guard.timeout_seconds = 0.1;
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

/* The last rank joins the round only once the others have given it up, and gets what they had sent. */
static void a_late_peer_of_an_exchange_times_out(void **state) {
    (void)state;
    cubesum_comm *comm = joined(MPI_COMM_WORLD, 0);
    uint64_t sent[2] = {1, 2}, received[3][2] = {0};
    parcel parcels[3] = {0};
    for (int peer = 0; peer < 3; peer++)
        if (peer != world_rank)
            parcels[peer] = (parcel){sent, sizeof sent, received[peer], sizeof sent};
    if (world_rank < 2) {
        ((mpi_comm *)comm)->guard.timeout_seconds = 0.1;
        EXPECT_ERROR(comm_break_on(comm, comm->exchange(comm, parcels, &test_error)), CUBESUM_FAILED,
                     "timed out");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (world_rank == 2)
        EXPECT_OK(comm->exchange(comm, parcels, &test_error));
    MPI_Barrier(MPI_COMM_WORLD);
    assert_int_equal(received[0][1] + received[1][1] + received[2][1], world_rank == 2 ? 4 : 0);
    cubesum_comm_destroy(comm);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    cubesum_comm *too_early;
    EXPECT_ERROR(cubesum_comm_create_mpi(&too_early, MPI_COMM_WORLD, NULL, &test_error), CUBESUM_INVALID,
                 "running");
    start_mpi(MPI_THREAD_FUNNELED);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_messages_go_in_chunks),
        cmocka_unit_test(parcels_arrive_in_one_round_or_many),
        cmocka_unit_test(parts_of_the_world_prove_apart),
        cmocka_unit_test(bad_options_of_one_rank_are_shared),
        cmocka_unit_test(a_later_version_is_refused_at_once),
        cmocka_unit_test(a_core_library_of_another_version_is_refused),
        cmocka_unit_test(a_late_peer_times_out),
        cmocka_unit_test(a_late_peer_of_an_exchange_times_out),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
