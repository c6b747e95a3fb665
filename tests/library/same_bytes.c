/* A proof is the same on any rank count and back end, and ranks fail together. */
#include "tests/support/example.h"

#include <stdlib.h>

static const int rank_counts[] = {1, 2, 3, 4, 8};
static team *teams[COUNT_OF(rank_counts)];
static cubesum_context *one_cpu_thread;

typedef struct comparison {
    const example *job;
    const cubesum_proof *expected;
} comparison;

static cubesum_status prove_and_verify(cubesum_context *context, void *argument, cubesum_error *error) {
    const comparison *self = argument;
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_prove(context, &proof, self->job->statement, &self->job->data, error));
    bool is_same = memcmp(proof->bytes, self->expected->bytes, proof->byte_count) == 0;
    cubesum_proof_destroy(proof);
    CUBESUM_TRY(cubesum_verify(context, self->job->statement, self->expected, &self->job->data, error));
    return is_same ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "the proof differs");
}

static void compare_teams(example *job) {
    cubesum_proof *expected = example_prove(job, one_cpu_thread);
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        EXPECT_OK(team_run(teams[i], prove_and_verify, &(comparison){job, expected}));
    cubesum_proof_destroy(expected);
    example_destroy(job);
}

static void small_heights_in_pairs(void **state) {
    (void)state;
    const uint64_t heights[] = {1, 2, 3, 7, 64, 65, 257, 1000};
    for (size_t i = 0; i < COUNT_OF(heights) * COUNT_OF(heights); i++)
        compare_teams(example_create((cubesum_field)(1 + i % 3), (cubesum_order)random_below(2),
                                     heights[i / COUNT_OF(heights)], heights[i % COUNT_OF(heights)], 0));
}

/* They have several Merkle trees. */
static void wide_tables(void **state) {
    (void)state;
    FOR_EACH_FIELD(field)
        for (cubesum_order order = CUBESUM_LOW; order <= CUBESUM_HIGH; order++)
            compare_teams(example_create(field, order, 2049 + random_below(3000), 512, 70));
}

/* On a GPU, every thread takes several groups. */
static void tall_tables(void **state) {
    (void)state;
    uint64_t height = test_backend == CUBESUM_BACKEND_CUDA ? 2100001 : 20001;
    FOR_EACH_FIELD(field)
        for (cubesum_order order = CUBESUM_LOW; order <= CUBESUM_HIGH; order++)
            compare_teams(example_create(field, order, height, 1 << 13, 0));
}

static cubesum_status prove_own(cubesum_context *context, void *jobs, cubesum_error *error) {
    const example *job = ((example **)jobs)[rank_of(context) == 2];
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_prove(context, &proof, job->statement, &job->data, error));
    cubesum_proof_destroy(proof);
    return CUBESUM_OK;
}

static cubesum_status fill_badly(void *fails, void *out, size_t column_stride, uint64_t first_row,
                                 uint64_t rows, cubesum_error *error) {
    (void)column_stride, (void)first_row;
    memset(out, 0xff, rows * sizeof(uint32_t));
    return *(bool *)fails ? CUBESUM_FAIL(error, CUBESUM_FAILED, "the disk is gone") : CUBESUM_OK;
}

static void one_ranks_fault_is_every_ranks_error(void **state) {
    (void)state;
    team *four = teams[3];
    example *jobs[] = {example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 4000, 9, 0),
                       example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 4001, 9, 0)};
    EXPECT_ERROR(team_run(four, prove_own, jobs), CUBESUM_INVALID, "the ranks disagree");
    example_destroy(jobs[1]);

    jobs[1] = example_create(CUBESUM_KOALABEAR, CUBESUM_LOW, 4000, 9, 0);
    bool fails = true;
    cubesum_source good = jobs[1]->sources[1];
    jobs[1]->sources[1] = (cubesum_source){
        .size = sizeof good, .origin = CUBESUM_CALLBACK, .columns = 1, .fill = fill_badly, .user = &fails};
    EXPECT_ERROR(team_run(four, prove_own, jobs), CUBESUM_FAILED, "the disk is gone (on rank 2)");
    assert_true(test_error.shared);
    fails = false;
    EXPECT_ERROR(team_run(four, prove_own, jobs), CUBESUM_INVALID, "not below p");
    jobs[1]->sources[1] = (cubesum_source){sizeof good, .columns = 1, .data = (uint32_t[4000]){0}};
    EXPECT_ERROR(team_run(four, prove_own, jobs), CUBESUM_INVALID, "the ranks disagree");
    jobs[1]->sources[1] = good;
    EXPECT_OK(team_run(four, prove_own, jobs));
    example_destroy(jobs[0]);
    example_destroy(jobs[1]);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    cubesum_context_options options = {.size = sizeof options, .backend = CUBESUM_BACKEND_CPU, .threads = 1};
    EXPECT_OK(cubesum_context_create(&one_cpu_thread, &options, &test_error));
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        teams[i] = team_create(rank_counts[i]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_heights_in_pairs),
        cmocka_unit_test(wide_tables),
        cmocka_unit_test(tall_tables),
        cmocka_unit_test(one_ranks_fault_is_every_ranks_error),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        team_destroy(teams[i]);
    cubesum_context_destroy(one_cpu_thread);
    return failures;
}
