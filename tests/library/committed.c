/* Committed proofs are the same on any ranks and in any memory, go as planned, and pass their key. */
#include "tests/support/ragged.h"

static team *any_team(unsigned number) {
    team *all = shared_team(1 + (int)random_below(MAX_TEAM));
    team_tune(all, number % 2 ? (tuning){0} : random_tuning());
    team_limit(all, SIZE_MAX);
    return all;
}

static ragged *any_job(unsigned number, uint64_t tallest) {
    unsigned claims = WITH_WITNESS | (1 + number % WITH_EVERYTHING) | (random_below(2) ? WITH_SKIP : 0);
    return ragged_create(ragged_case(number, claims, tallest));
}

static void proofs_are_alike_and_go_as_planned(void **state) {
    (void)state;
    for (unsigned i = 0; i < 21; i++) {
        ragged *job = any_job(i, (uint64_t)2 << random_below(13));
        team *all = any_team(i);
        if (i % 3 == 1)
            team_limit(all, ragged_plan(job, all).least_memory_bytes * (4 + i % 2) / 4);
        rank_usage planned = ragged_plan(job, all).total.usage;
        EXPECT_OK(team_run(all, ragged_prove, job));
        uint64_t most_memory = 0;
        for (int rank = 0; rank < all->ranks; rank++) {
            assert_int_equal(job->ranks[rank].usage.collectives, planned.collectives);
            most_memory = max_u64(most_memory, job->ranks[rank].usage.memory_bytes);
        }
        assert_in_range(planned.memory_bytes, most_memory * 95 / 100, most_memory);
        ragged_destroy(job);
    }
}

static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++) {
        ragged *job = ragged_create(ragged_case(i, WITH_EVERYTHING | WITH_WITNESS, 1500));
        team_tune(shared_team(1), (tuning){.streamed_folds = 2 * i, .chunk_bytes = 1 << 16});
        team_limit(shared_team(1), SIZE_MAX);
        EXPECT_OK(team_run(shared_team(1), ragged_prove, job));
        ragged_destroy(job);
    }
}

static void a_verifier_reads_no_witness_column(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        ragged *job = any_job(6 + 7 * i, 3000);
        team *all = any_team(i);
        EXPECT_OK(team_run(all, ragged_verify, job));
        for (int rank = 0; rank < all->ranks; rank++)
            for (size_t table = 0; table < RAGGED_TABLES; table++)
                assert_int_equal(job->ranks[rank].readers[table].calls, 0);
        ragged_destroy(job);
    }
}

/* The ranks hold the rows of a plain proof, which are not their slabs. */
static void a_proof_cannot_make_a_verifier_read_other_rows(void **state) {
    (void)state;
    ragged *plain = ragged_create(ragged_case(0, WITH_PRODUCTS, 3000));
    ragged *committed = ragged_create(ragged_case(0, WITH_PRODUCTS | WITH_WITNESS, 3000));
    cubesum_proof_destroy(plain->expected);
    EXPECT_OK(cubesum_proof_decode(&plain->expected, committed->expected->bytes,
                                   committed->expected->byte_count, &test_error));
    EXPECT_ERROR(team_run(shared_team(3), ragged_verify, plain), CUBESUM_REJECTED, "no key is given");
    for (int rank = 0; rank < 3; rank++)
        assert_int_equal(plain->ranks[rank].readers[0].calls, 0);
    ragged_destroy(committed);
    ragged_destroy(plain);
}

/* Only the first table has a fixed column, and so a height in the key. */
static void one_key_serves_other_heights(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    ragged_shape shape = {
        CUBESUM_KOALABEAR, CUBESUM_HIGH, WITH_WITNESS | WITH_PRODUCTS | WITH_CONSTRAINTS, {70, 1, 9}};
    ragged *first = ragged_create(shape);
    cubesum_key *key;
    EXPECT_OK(cubesum_key_create(context, &key, first->statement, ragged_data(first, context), &test_error));
    assert_true(key->min_rows[0] == 70 && key->max_rows[0] == 70 && key->min_rows[1] == 1);
    for (unsigned i = 0; i < 2; i++) {
        shape.heights[i ? 0 : 1] += 2000;
        ragged *other = ragged_create(shape);
        double bits = 0;
        EXPECT_ERROR(cubesum_key_verify(key, &bits, other->expected, NULL, NULL, 0, &test_error),
                     i ? CUBESUM_REJECTED : CUBESUM_OK, i ? "another key" : "");
        assert_true(i || (bits > 101 && bits < 103 && other->expected->heights[1] == 2001));
        assert_true(other->expected->byte_count <= key->max_proof_bytes);
        ragged_destroy(other);
    }
    cubesum_key_destroy(key);
    ragged_destroy(first);
    cubesum_context_destroy(context);
}

static cubesum_status add_witness_table(cubesum_statement *statement, size_t number) {
    char name[32];
    snprintf(name, sizeof name, "t%zu", number);
    cubesum_builder *builder;
    cubesum_table_spec table = {sizeof table, name, .height = 2};
    CUBESUM_TRY(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_sum_spec sum = {sizeof sum, .of = cubesum_expr_column(builder, "a", CUBESUM_BASE)};
    CUBESUM_TRY(cubesum_statement_mark_witness(statement, 0, 1, &test_error));
    return cubesum_statement_add_sum(statement, &sum, &test_error);
}

static void later_tables_weigh_nothing_in_a_height_bound(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    cubesum_statement *statement;
    const uint64_t weights[] = {3, 5};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_KOALABEAR, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_height_bound(statement, NULL, 0, 1, &test_error));
    EXPECT_OK(add_witness_table(statement, 0));
    EXPECT_ERROR(cubesum_statement_add_height_bound(statement, NULL, 1, 7, &test_error), CUBESUM_INVALID,
                 "weights");
    EXPECT_ERROR(cubesum_statement_add_height_bound(statement, weights, 2, 7, &test_error), CUBESUM_INVALID,
                 "more weights");
    EXPECT_OK(cubesum_statement_add_height_bound(statement, weights, 1, 7, &test_error));
    EXPECT_OK(add_witness_table(statement, 1));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    EXPECT_ERROR(cubesum_statement_add_height_bound(statement, weights, 2, 99, &test_error), CUBESUM_INVALID,
                 "finished");
    cubesum_key *key;
    EXPECT_OK(cubesum_key_create(context, &key, statement, &(cubesum_data){.size = sizeof(cubesum_data)},
                                 &test_error));
    const cubesum_height_bound *last = &key->height_bounds[1];
    assert_true(key->height_bound_count == 2 && last->weight_count == 2 && last->below == 7);
    assert_true(last->weights[0] == 3 && last->weights[1] == 0);
    cubesum_key_destroy(key);
    cubesum_statement_destroy(statement);
    cubesum_context_destroy(context);
}

/* A key has a weight for each, whichever came first. */
static void later_tables_count_toward_the_most_weights(void **state) {
    (void)state;
    cubesum_statement *statement;
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_KOALABEAR, CUBESUM_LOW, &test_error));
    for (size_t i = 0; i < 1024; i++)
        EXPECT_OK(cubesum_statement_add_height_bound(statement, NULL, 0, 1, &test_error));
    for (size_t i = 0; i < 1024; i++)
        EXPECT_OK(add_witness_table(statement, i));
    EXPECT_ERROR(add_witness_table(statement, 1024), CUBESUM_INVALID, "tables times its height bounds");
    cubesum_statement_destroy(statement);
}

/* A streamed table is read for the commitment, the claims, and several times for the opening. */
static void a_read_that_fails_at_any_time_is_every_ranks_error(void **state) {
    (void)state;
    ragged *job = ragged_create(ragged_case(0, WITH_WITNESS | WITH_CONSTRAINTS, 4000));
    team *two = shared_team(2);
    team_tune(two, (tuning){.streamed_folds = 2, .chunk_bytes = 1 << 20});
    team_limit(two, SIZE_MAX);
    EXPECT_OK(team_run(two, ragged_prove, job));
    ragged_reader *reader = job->ranks[1].readers;
    for (uint64_t calls = reader->calls, part = 0; part <= 8; part++) {
        reader->failing_call = 1 + (calls - 1) * part / 8;
        EXPECT_ERROR(team_run(two, ragged_prove, job), CUBESUM_INVALID, "the disk is gone (on rank 1)");
    }
    ragged_destroy(job);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proofs_are_alike_and_go_as_planned),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(a_verifier_reads_no_witness_column),
        cmocka_unit_test(a_proof_cannot_make_a_verifier_read_other_rows),
        cmocka_unit_test(one_key_serves_other_heights),
        cmocka_unit_test(later_tables_weigh_nothing_in_a_height_bound),
        cmocka_unit_test(later_tables_count_toward_the_most_weights),
        cmocka_unit_test(a_read_that_fails_at_any_time_is_every_ranks_error),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
