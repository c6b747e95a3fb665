/* Tables beyond the memory limit give the same results, and keep to it. */
#include "tests/support/constraints.h"
#include "tests/support/ragged.h"

static team *ranks_with(int ranks, tuning forced, size_t memory_limit) {
    team_tune(shared_team(ranks), forced);
    team_limit(shared_team(ranks), memory_limit);
    return shared_team(ranks);
}

static int any_rank_count(void) { return 1 + (int)random_below(MAX_TEAM); }

/* Chunks go from one group, through parts of a run and several runs, to the whole table. */
static void check_sessions(unsigned cases, unsigned tries, bool is_compiled) {
    for (unsigned i = 0; i < cases; i++) {
        scenario *self = scenario_create((cubesum_field)(1 + i % 3), (cubesum_order)(i % 2));
        self->alignment = (cubesum_alignment)random_below(2);
        scenario_table *table =
            scenario_add_table(self, 600 + random_below(2000), !random_below(4), i % 4 ? "bb" : "eb");
        scenario_add_zerocheck(self, table, 3, 1, 3);
        scenario_add_claim(self, scenario_add_table(self, 1 + random_below(3000), 0, i % 5 ? "bb" : "ee"), 2,
                           i % 4 == 1);
        scenario_solve(self);
        for (unsigned k = 0; k < tries; k++) {
            tuning forced = {.always_runs_compiled = is_compiled,
                             .drops_layers = random_below(2),
                             .streamed_folds = 1 + (unsigned)random_below(k % 2 ? 3 : 10),
                             .chunk_bytes = (size_t)1 << (9 + random_below(11))};
            scenario_check(self, ranks_with(k ? any_rank_count() : 1, forced, SIZE_MAX));
        }
        scenario_destroy(self);
    }
}

static void sessions_at_any_depth_and_chunk_size(void **state) {
    (void)state;
    check_sessions(12, 8, false);
}

static void compiled_code(void **state) {
    (void)state;
    if (!is_on_gpu())
        skip();
    check_sessions(2, 4, true);
}

static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        ragged *job = ragged_create(ragged_case(i, WITH_EVERYTHING, 1500));
        EXPECT_OK(team_run(
            ranks_with(1 + (int)i,
                       (tuning){.drops_layers = true, .streamed_folds = 3, .chunk_bytes = 1 << 16}, SIZE_MAX),
            ragged_prove, job));
        ragged_destroy(job);
    }
}

static void sums_last_over_thousands_of_chunks(void **state) {
    (void)state;
    ragged *job =
        ragged_create((ragged_shape){CUBESUM_GOLDILOCKS, CUBESUM_LOW, WITH_PRODUCTS, {40000, 1, 1}});
    tuning smallest_chunks = {.rounds_per_pass = 2, .streamed_folds = 1};
    EXPECT_OK(team_run(ranks_with(1, smallest_chunks, SIZE_MAX), ragged_prove, job));
    assert_true(job->ranks->readers->calls > 10000);
    ragged_destroy(job);
}

static void expect_within(ragged *job, int ranks, size_t limit, bool streams) {
    team *all = ranks_with(ranks, (tuning){0}, limit);
    EXPECT_OK(team_run(all, ragged_prove, job));
    uint64_t streamed = 0;
    for (int rank = 0; rank < ranks; rank++) {
        assert_in_range(job->ranks[rank].usage.memory_bytes, 1, limit);
        streamed += job->ranks[rank].usage.streamed_bytes;
    }
    assert_int_equal(streamed > 0, streams);
    EXPECT_OK(team_run(all, ragged_verify, job));
}

static void every_limit_from_the_least_on_gives_the_same_proof(void **state) {
    (void)state;
    static const unsigned claims[] = {WITH_PRODUCTS, WITH_CONSTRAINTS, WITH_EVERYTHING};
    for (unsigned i = 0; i < 2 * COUNT_OF(claims); i++) {
        ragged *job = ragged_create(ragged_case(i, claims[i / 2], 30000));
        for (int ranks = 1; ranks <= 3; ranks += 2) {
            plan_report plan = ragged_plan(job, ranks_with(ranks, (tuning){0}, SIZE_MAX));
            size_t least = plan.least_memory_bytes, resident = plan.total.usage.memory_bytes;
            assert_true(least < (ranks == 1 ? resident / 10 : resident));
            expect_within(job, ranks, least, true);
            expect_within(job, ranks, least + random_below(resident - least), true);
            expect_within(job, ranks, 2 * resident, false);
        }
        ragged_destroy(job);
    }
}

/* The rank with the least memory streams longest, and the collectives still meet. */
static void each_rank_may_have_its_own_limit(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        ragged *job = ragged_create(ragged_case(i, WITH_EVERYTHING, 30000));
        team *three = ranks_with(3, (tuning){0}, SIZE_MAX);
        three->members[1].context->memory_limit = ragged_plan(job, three).least_memory_bytes;
        EXPECT_OK(team_run(three, ragged_prove, job));
        assert_true(job->ranks[0].usage.streamed_bytes == 0 && job->ranks[1].usage.streamed_bytes > 0);
        ragged_destroy(job);
    }
}

/* Each halving of the trees' memory keeps fewer layers, and streams the others for more passes. */
static void lookups_at_any_depth_and_chunk_size(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        unsigned claims = WITH_LOOKUPS | (i % 3 == 2 ? WITH_WITNESS : 0);
        ragged *job = ragged_create(ragged_case(i, claims, is_on_gpu() ? 40000 : 4000));
        for (unsigned halvings = 1; halvings <= 10; halvings += 3) {
            tuning forced = random_tuning();
            forced.drops_layers = true;
            forced.streamed_folds = halvings;
            forced.chunk_bytes = (size_t)1 << (14 + random_below(7));
            EXPECT_OK(team_run(ranks_with(halvings == 1 ? 1 : any_rank_count(), forced, SIZE_MAX),
                               ragged_prove, job));
        }
        ragged_destroy(job);
    }
}

static void a_job_that_cannot_fit_is_refused_before_any_row_is_read(void **state) {
    (void)state;
    ragged *job =
        ragged_create((ragged_shape){CUBESUM_BABYBEAR, CUBESUM_LOW, WITH_LOOKUPS, {1 << 17, 1 << 17, 9}});
    size_t least = ragged_plan(job, ranks_with(1, (tuning){0}, SIZE_MAX)).least_memory_bytes;
    EXPECT_ERROR(team_run(ranks_with(1, (tuning){0}, least - 1), ragged_prove, job), CUBESUM_FAILED,
                 "2 ranks would fit");
    EXPECT_ERROR(team_run(ranks_with(2, (tuning){0}, 100), ragged_prove, job), CUBESUM_FAILED,
                 "more ranks would not fit");
    assert_int_equal(job->ranks[0].readers->calls + job->ranks[1].readers->calls, 0);
    expect_within(job, 2, least - 1, true);
    ragged_destroy(job);
}

/* In hashing, in the exchange of next rows, in the leaves, in each pass, and in the final check. */
static void a_read_that_fails_anywhere_is_every_ranks_error(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        ragged *job = ragged_create(
            (ragged_shape){CUBESUM_KOALABEAR, (cubesum_order)i, WITH_EVERYTHING, {700, 700, 3}});
        team *two = ranks_with(2, (tuning){.drops_layers = true, .streamed_folds = 2, .chunk_bytes = 1 << 20},
                               SIZE_MAX);
        ragged_reader *reader = job->ranks[1].readers;
        EXPECT_OK(team_run(two, ragged_prove, job));
        for (uint64_t calls = reader->calls; reader->failing_call++ < calls;) {
            EXPECT_ERROR(team_run(two, ragged_prove, job), CUBESUM_INVALID, "the disk is gone (on rank 1)");
            assert_true(test_error.shared);
        }
        EXPECT_OK(team_run(two, ragged_prove, job));
        ragged_destroy(job);
    }
}

static void a_diagnosis_is_the_same(void **state) {
    (void)state;
    for (unsigned i = 0; i < 8; i++) {
        ragged *job = ragged_create(ragged_case(i, i < 4 ? WITH_CONSTRAINTS : WITH_LOOKUPS, 3000));
        job->wrong_row = i % 4 < 2 ? job->shape.heights[0] - 1 : 64 * (1 + random_below(20)) - 1;
        EXPECT_ERROR(team_run(ranks_with(1, (tuning){0}, SIZE_MAX), ragged_prove, job), CUBESUM_REJECTED,
                     ", row ");
        cubesum_error resident = test_error;
        tuning forced = {
            .drops_layers = true, .streamed_folds = 1 + (unsigned)random_below(4), .chunk_bytes = 1 << 14};
        EXPECT_ERROR(team_run(ranks_with(any_rank_count(), forced, SIZE_MAX), ragged_prove, job),
                     CUBESUM_REJECTED, resident.message);
        size_t least = ragged_plan(job, ranks_with(1, (tuning){0}, SIZE_MAX)).least_memory_bytes;
        EXPECT_ERROR(team_run(ranks_with(1, (tuning){0}, least), ragged_prove, job), CUBESUM_REJECTED,
                     resident.message);
        ragged_destroy(job);
    }
}

typedef struct news {
    char doing[256];
    const char *last;
    double fraction;
    unsigned count;
} news;

static void note_progress(void *user, const char *doing, double fraction_done) {
    news *heard = user;
    if (doing != heard->last)
        snprintf(heard->doing + strlen(heard->doing), sizeof heard->doing - strlen(heard->doing), "%s;",
                 doing);
    else
        assert_true(fraction_done >= heard->fraction);
    heard->last = doing;
    heard->fraction = fraction_done;
    heard->count++;
}

static void progress_rises_through_each_stage(void **state) {
    (void)state;
    news heard = {0};
    ragged *job = ragged_create(ragged_case(0, WITH_EVERYTHING, 20000));
    cubesum_context *context =
        test_context((cubesum_context_options){.progress = note_progress, .user = &heard});
    context->tuning = (tuning){.streamed_folds = 2, .chunk_bytes = 1 << 16};
    EXPECT_OK(ragged_prove(context, job, &test_error));
    assert_string_equal(heard.doing, "hashing;computing rows;adding fractions;proving;checking;");
    assert_true(heard.fraction == 1 && heard.count > 50);
    cubesum_context_destroy(context);
    ragged_destroy(job);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sessions_at_any_depth_and_chunk_size),
        cmocka_unit_test(compiled_code),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(sums_last_over_thousands_of_chunks),
        cmocka_unit_test(every_limit_from_the_least_on_gives_the_same_proof),
        cmocka_unit_test(each_rank_may_have_its_own_limit),
        cmocka_unit_test(lookups_at_any_depth_and_chunk_size),
        cmocka_unit_test(a_job_that_cannot_fit_is_refused_before_any_row_is_read),
        cmocka_unit_test(a_read_that_fails_anywhere_is_every_ranks_error),
        cmocka_unit_test(a_diagnosis_is_the_same),
        cmocka_unit_test(progress_rises_through_each_stage),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
