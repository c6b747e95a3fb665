/* The row index, periodic columns and counted ones give the same proof on any ranks and in any kernels, and a
 * check says what a proof does. */
#include "tests/support/ragged.h"

static team *team_with(int ranks, tuning forced) {
    team_tune(shared_team(ranks), forced);
    team_limit(shared_team(ranks), SIZE_MAX);
    return shared_team(ranks);
}

static team *any_team(unsigned number) {
    tuning forced = random_tuning();
    forced.streamed_folds = number % 3 ? 0 : 1 + (unsigned)random_below(6);
    forced.chunk_bytes = (size_t)1 << (12 + random_below(8));
    return team_with(1 + (int)random_below(MAX_TEAM), forced);
}

static ragged *any_job(unsigned number, unsigned claims, uint64_t tallest) {
    return ragged_create(
        ragged_case(number, WITH_DERIVED | claims | (random_below(2) ? WITH_SKIP : 0), tallest));
}

static void patterns_fold_alike_in_every_kind_of_pass(void **state) {
    (void)state;
    for (unsigned i = 0; i < 24; i++) {
        ragged *job = any_job(i, i / 6 == 3 ? WITH_EVERYTHING : 1 + i / 6, (uint64_t)2 << random_below(12));
        for (unsigned k = 0; k < 3; k++)
            EXPECT_OK(team_run(any_team(k), ragged_prove, job));
        ragged_destroy(job);
    }
}

static void counting_is_alike_and_goes_as_planned(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        ragged *job = any_job(i, WITH_WITNESS | (unsigned)random_below(8), (uint64_t)2 << random_below(13));
        team *all = any_team(i / 2);
        rank_usage planned = ragged_plan(job, all).total.usage;
        EXPECT_OK(team_run(all, ragged_prove, job));
        for (int rank = 0; rank < all->ranks; rank++)
            assert_int_equal(job->ranks[rank].usage.collectives, planned.collectives);
        ragged_destroy(job);
    }
}

static cubesum_status check(cubesum_context *context, void *job, cubesum_error *error) {
    return cubesum_check(context, ((ragged *)job)->statement, ragged_data(job, context), error);
}

/* Without constraints, the wrong square shows on a bus. */
static void a_check_finds_what_a_proof_does(void **state) {
    (void)state;
    for (unsigned i = 0; i < 8; i++) {
        ragged *job =
            any_job(i, (i < 4 ? WITH_EVERYTHING : WITH_LOOKUPS) | (i % 4 < 2 ? WITH_WITNESS : 0), 3000);
        EXPECT_OK(team_run(any_team(i), check, job));
        job->wrong_row = 1 + random_below(job->shape.heights[0] - 1);
        char place[64];
        snprintf(place, sizeof place, "table \"x\", row %d%c", (int)job->wrong_row, i < 4 ? ':' : ',');
        EXPECT_ERROR(team_run(team_with(1, (tuning){0}), ragged_prove, job), CUBESUM_REJECTED, place);
        cubesum_error proved = test_error;
        EXPECT_ERROR(team_run(any_team(i + 1), check, job), CUBESUM_REJECTED, proved.message);
        ragged_destroy(job);
    }
}

static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        ragged *job = ragged_create(
            ragged_case(2 * i, WITH_DERIVED | WITH_WITNESS | WITH_EVERYTHING | i * WITH_SKIP, 1500));
        EXPECT_OK(team_run(team_with(1, (tuning){.streamed_folds = 2 * i, .chunk_bytes = 1 << 16}),
                           ragged_prove, job));
        ragged_destroy(job);
        job = ragged_create(ragged_case(i, WITH_DERIVED | WITH_LOOKUPS, 1500));
        job->wrong_row = 700;
        EXPECT_ERROR(team_run(team_with(1, (tuning){0}), check, job), CUBESUM_REJECTED, "row 700,");
        ragged_destroy(job);
    }
}

static cubesum_status prepare_and_prove(cubesum_context *context, void *job, cubesum_error *error) {
    CUBESUM_TRY(cubesum_statement_prepare(context, ((ragged *)job)->statement, error));
    return ragged_prove(context, job, error);
}

static void compiled_code(void **state) {
    (void)state;
    if (!is_on_gpu())
        skip();
    for (unsigned i = 0; i < 6; i++) {
        ragged_shape shape =
            ragged_case(i, WITH_DERIVED | WITH_EVERYTHING | (i < 3 ? WITH_SKIP : 0), 1 << 16);
        shape.heights[0] = shape.heights[1] = 1 << 16; /* folded code takes no padding */
        ragged *job = ragged_create(shape);
        EXPECT_OK(team_run(
            team_with(1 + (int)i % 3, (tuning){.rounds_per_pass = 1 + i % 2, .always_runs_compiled = true}),
            prepare_and_prove, job));
        ragged_destroy(job);
    }
}

static cubesum_builder *new_builder(void) {
    cubesum_builder *builder;
    EXPECT_OK(cubesum_builder_create(&builder, CUBESUM_KOALABEAR, &test_error));
    return builder;
}

static void bad_periods_are_refused(void **state) {
    (void)state;
    static const uint64_t values[] = {1, 2, 3, UINT32_MAX};

    static const struct {
        size_t period;
        const char *cause;
    } cases[] = {{0, "power of two"},
                 {3, "power of two"},
                 {(size_t)2 * CUBESUM_MAX_PERIOD, "power of two"},
                 {4, "not below p"}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cubesum_builder *builder = new_builder();
        assert_int_equal(cubesum_expr_periodic(builder, "k", values, cases[i].period), 0);
        EXPECT_ERROR(cubesum_builder_status(builder, &test_error), CUBESUM_INVALID, cases[i].cause);
        cubesum_builder_destroy(builder);
    }
}

/* Its programs outlive their builders. */
static void a_session_takes_the_patterns_of_one_builder(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    cubesum_program *programs[2];
    cubesum_claim claims[2];
    for (uint64_t i = 0; i < 2; i++) {
        cubesum_builder *builder = new_builder();
        cubesum_expr_periodic(builder, "k", (uint64_t[]){1, i}, 2);
        cubesum_expr output = cubesum_expr_parse(builder, "k * row_index");
        EXPECT_OK(cubesum_program_compile(builder, &programs[i], &output, 1, &test_error));
        cubesum_builder_destroy(builder);
        claims[i] = (cubesum_claim){sizeof *claims, .program = programs[i]};
    }
    cubesum_table table = {sizeof table, 1001, .claims = claims, .claim_count = 1};
    cubesum_session_config config = {sizeof config, CUBESUM_KOALABEAR, .tables = &table, .table_count = 1};
    cubesum_session *session;
    cubesum_value sum;
    EXPECT_OK(cubesum_session_create(context, &session, &config, &test_error));
    EXPECT_OK(cubesum_session_sum(session, &sum, 0, &test_error));
    assert_value_equal(sum, (cubesum_value){{250500}}); /* of the even numbers up to 1000 */
    cubesum_session_destroy(session);
    table.claim_count = 2;
    EXPECT_ERROR(cubesum_session_create(context, &session, &config, &test_error), CUBESUM_INVALID,
                 "not of one builder");
    cubesum_program_destroy(programs[0]);
    cubesum_program_destroy(programs[1]);
    cubesum_context_destroy(context);
}

/* Or a prover could make a range table longer. */
static void a_key_fixes_the_height_of_counts_alone(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_key *key;
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_KOALABEAR, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_table(
        statement, &builder, &(cubesum_table_spec){sizeof(cubesum_table_spec), "bytes", .height = 256},
        &test_error));
    cubesum_expr index = cubesum_expr_row_index(builder),
                 uses = cubesum_expr_column(builder, NULL, CUBESUM_BASE);
    cubesum_lookup_spec listing = {sizeof listing, "range", &index, 1,
                                   .count = cubesum_expr_neg(builder, uses)};
    EXPECT_OK(cubesum_statement_mark_counted(statement, 0, 1, &test_error));
    EXPECT_OK(cubesum_statement_add_lookup(statement, &listing, &test_error));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    EXPECT_OK(cubesum_key_create(context, &key, statement, &(cubesum_data){.size = sizeof(cubesum_data)},
                                 &test_error));
    assert_true(key->min_rows[0] == 256 && key->max_rows[0] == 256);
    cubesum_key_destroy(key);
    cubesum_statement_destroy(statement);
    cubesum_context_destroy(context);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_fold_alike_in_every_kind_of_pass),
        cmocka_unit_test(counting_is_alike_and_goes_as_planned),
        cmocka_unit_test(a_check_finds_what_a_proof_does),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(compiled_code),
        cmocka_unit_test(bad_periods_are_refused),
        cmocka_unit_test(a_session_takes_the_patterns_of_one_builder),
        cmocka_unit_test(a_key_fixes_the_height_of_counts_alone),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
