/* Communicators over the caller's callbacks, which here borrow the sums of a team of threads. */
#include "kernels/backend.h"
#include "tests/support/example.h"
#include "tests/support/parcels.h"

enum { RANKS = 3 };

typedef struct caller {
    cubesum_comm *transport;
    int sums, failing_sum; /* counted from 1 */
    int exchanges, releases;
    bool has_unusable_gpu, fails_to_exchange;
    cubesum_comm_callbacks calls;
    cubesum_context_info ran_on;
    cubesum_proof *proof;
} caller;

static caller callers[RANKS];
static example *job;

static _Thread_local bool has_unusable_gpu; /* of this thread's caller */

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
__typeof__(cuda_backend_create) __real_cuda_backend_create, __wrap_cuda_backend_create;

cubesum_status __wrap_cuda_backend_create(backend **created, int device, void *stream, int threads,
                                          cubesum_error *error) {
    return has_unusable_gpu ? CUBESUM_FAIL(error, CUBESUM_FAILED, "no memory pools")
                            : __real_cuda_backend_create(created, device, stream, threads, error);
}

/* NOLINTEND(bugprone-reserved-identifier) */

static cubesum_status sum(void *user, uint64_t *words, size_t count, cubesum_error *error) {
    caller *self = user;
    if (++self->sums == self->failing_sum)
        return CUBESUM_FAIL(error, CUBESUM_REJECTED, "the wire melted");
    return comm_sum(self->transport, words, count, error);
}

static cubesum_status exchange(void *user, const cubesum_parcel *parcels, cubesum_error *error) {
    caller *self = user;
    self->exchanges++;
    return self->fails_to_exchange ? CUBESUM_FAIL(error, CUBESUM_REJECTED, "the wire melted")
                                   : self->transport->exchange(self->transport, parcels, error);
}

static void release(void *user) { ((caller *)user)->releases++; }

static int reset_callers(void **state) {
    (void)state;
    for (int rank = 0; rank < RANKS; rank++)
        callers[rank] = (caller){.transport = &shared_team(RANKS)->members[rank].comm,
                                 .calls = {.size = sizeof(cubesum_comm_callbacks),
                                           .rank = rank,
                                           .ranks = RANKS,
                                           .backend = test_backend,
                                           .sum = sum,
                                           .release = release,
                                           .user = &callers[rank]}};
    return 0;
}

/* With `longest`, it exchanges parcels of up to that size instead. */
static cubesum_status prove(cubesum_context *of_team, void *longest, cubesum_error *error) {
    caller *self = &callers[rank_of(of_team)];
    has_unusable_gpu = self->has_unusable_gpu;
    cubesum_context_options options = {.size = sizeof options, .threads = 1};
    CUBESUM_TRY(cubesum_comm_create_callbacks(&options.comm, &self->calls, error));
    cubesum_context *context;
    cubesum_status status = cubesum_context_create(&context, &options, error);
    if (status == CUBESUM_OK) {
        self->ran_on = *cubesum_context_describe(context);
        status = longest ? exchange_ragged_parcels(context, longest, error)
                         : cubesum_prove(context, &self->proof, job->statement, &job->data, error);
    }
    cubesum_context_destroy(context);
    cubesum_comm_destroy(options.comm);
    return status;
}

static cubesum_status all_prove(void) { return team_run(shared_team(RANKS), prove, NULL); }

static void expect_the_proof_of_one_rank(void) {
    EXPECT_OK(all_prove());
    cubesum_context *alone = cpu_context();
    cubesum_proof *expected = example_prove(job, alone);
    for (caller *each = callers; each < callers + RANKS; each++) {
        assert_memory_equal(each->proof->bytes, expected->bytes, expected->byte_count);
        assert_string_equal(each->ran_on.comm, "callbacks");
        assert_int_equal(each->ran_on.backend, test_backend);
        assert_int_equal(each->releases, 1);
        cubesum_proof_destroy(each->proof);
    }
    cubesum_proof_destroy(expected);
    cubesum_context_destroy(alone);
}

static void the_proof_is_that_of_one_rank(void **state) {
    (void)state;
    expect_the_proof_of_one_rank();
}

static void expect_all_to_fall_back(void) {
    for (int rank = 0; rank < RANKS; rank++)
        callers[rank].calls.backend = CUBESUM_BACKEND_AUTO;
    EXPECT_OK(all_prove());
    for (caller *each = callers; each < callers + RANKS; each++) {
        assert_int_equal(each->ran_on.backend, CUBESUM_BACKEND_CPU);
        assert_non_null(each->ran_on.fallback);
        cubesum_proof_destroy(each->proof);
    }
}

static void one_rank_without_a_usable_gpu_takes_all_to_the_cpu(void **state) {
    callers[1].calls.device = 1000;
    expect_all_to_fall_back();
    reset_callers(state);
    callers[1].has_unusable_gpu = true;
    expect_all_to_fall_back();
}

/* Not on a GPU, where a broken communicator's context is not freed. */
static void a_callback_may_fail_at_any_sum(void **state) {
    if (is_on_gpu())
        skip();
    expect_the_proof_of_one_rank();
    for (int failing = callers[0].sums; failing > 0; failing--) {
        reset_callers(state);
        for (int rank = 0; rank < RANKS; rank++)
            callers[rank].failing_sum = failing;
        EXPECT_ERROR(all_prove(), CUBESUM_FAILED, "the wire melted");
        assert_false(test_error.shared);
        assert_int_equal(callers[0].sums, failing);
    }
}

static cubesum_status all_exchange(size_t size_of_callbacks, bool fails) {
    reset_callers(NULL);
    for (caller *each = callers; each < callers + RANKS; each++) {
        each->calls.size = size_of_callbacks;
        each->calls.exchange = exchange;
        each->fails_to_exchange = fails;
    }
    return team_run(shared_team(RANKS), prove, &(size_t){4096});
}

static void parcels_go_by_the_callback_or_by_sums(void **state) {
    (void)state;
    EXPECT_OK(all_exchange(sizeof(cubesum_comm_callbacks), false));
    assert_int_equal(callers[0].exchanges, 1);
    EXPECT_OK(all_exchange(offsetof(cubesum_comm_callbacks, exchange), false));
    assert_int_equal(callers[0].exchanges, 0);
    if (is_on_gpu())
        return;
    EXPECT_ERROR(all_exchange(sizeof(cubesum_comm_callbacks), true), CUBESUM_FAILED, "the wire melted");
    assert_false(test_error.shared);
}

static cubesum_status never_called(void *user, uint64_t *words, size_t count, void *stream,
                                   cubesum_error *error) {
    (void)user, (void)words, (void)count, (void)stream;
    return CUBESUM_FAIL(error, CUBESUM_FAILED, "it was called");
}

/* Makes one change to the last rank's callbacks. */
#define EXPECT_ALL_REFUSE(change, status, phrase)                                                            \
    do {                                                                                                     \
        reset_callers(NULL);                                                                                 \
        callers[RANKS - 1].calls.change;                                                                     \
        EXPECT_ERROR(all_prove(), status, phrase);                                                           \
        assert_true(test_error.shared);                                                                      \
        assert_int_equal(callers[0].releases, 0);                                                            \
    } while (0)

static void ranks_that_do_not_fit_together_all_refuse(void **state) {
    (void)state;
    EXPECT_ALL_REFUSE(rank = 0, CUBESUM_INVALID, "the same rank");
    EXPECT_ALL_REFUSE(backend = CUBESUM_BACKEND_AUTO, CUBESUM_INVALID, "different back ends");
    EXPECT_ALL_REFUSE(sum_on_device = never_called, CUBESUM_INVALID, "only some have sum_on_device");
    EXPECT_ALL_REFUSE(exchange = exchange, CUBESUM_INVALID, "only some have exchange");
    EXPECT_ALL_REFUSE(backend = 7, CUBESUM_INVALID, "7 is not a back end (on rank 2)");
    EXPECT_ALL_REFUSE(device = -1, CUBESUM_INVALID, "device is -1 (on rank 2)");
}

#define EXPECT_REFUSED(change, status, phrase)                                                               \
    do {                                                                                                     \
        cubesum_comm_callbacks changed = alone;                                                              \
        changed.change;                                                                                      \
        EXPECT_ERROR(cubesum_comm_create_callbacks(&comm, &changed, &test_error), status, phrase);           \
        assert_null(comm);                                                                                   \
    } while (0)

static void bad_arguments_are_named(void **state) {
    (void)state;
    cubesum_comm *comm, solo = comm_solo(CUBESUM_BACKEND_CPU, 0);
    callers[0].transport = &solo;
    cubesum_comm_callbacks alone = callers[0].calls;
    alone.ranks = 1;
    alone.backend = CUBESUM_BACKEND_CUDA;
    EXPECT_ERROR(cubesum_comm_create_callbacks(NULL, &alone, &test_error), CUBESUM_INVALID, "comm is NULL");
    EXPECT_ERROR(cubesum_comm_create_callbacks(&comm, NULL, &test_error), CUBESUM_INVALID,
                 "callbacks is NULL");
    EXPECT_REFUSED(size = 0, CUBESUM_INVALID, "sizeof");
    EXPECT_REFUSED(ranks = 0, CUBESUM_INVALID, "ranks is 0");
    EXPECT_REFUSED(ranks = MAX_RANKS + 1, CUBESUM_INVALID, "ranks is 8193");
    EXPECT_REFUSED(rank = 1, CUBESUM_INVALID, "rank is 1");
    EXPECT_REFUSED(sum = NULL, CUBESUM_INVALID, "sum is NULL");
    EXPECT_REFUSED(device = 1000, CUBESUM_FAILED, "no usable GPU");
    EXPECT_REFUSED(ranks = 2, CUBESUM_FAILED, "a sum over 2 ranks had 1 addends");
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    job = example_create(CUBESUM_BABYBEAR, CUBESUM_HIGH, 5000, 300, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_proof_is_that_of_one_rank, reset_callers),
        cmocka_unit_test_setup(one_rank_without_a_usable_gpu_takes_all_to_the_cpu, reset_callers),
        cmocka_unit_test_setup(a_callback_may_fail_at_any_sum, reset_callers),
        cmocka_unit_test(parcels_go_by_the_callback_or_by_sums),
        cmocka_unit_test_setup(ranks_that_do_not_fit_together_all_refuse, reset_callers),
        cmocka_unit_test_setup(bad_arguments_are_named, reset_callers),
    };
    int failures = cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
    example_destroy(job);
    return failures;
}
