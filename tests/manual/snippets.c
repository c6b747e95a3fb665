/* The manual's C snippets do what it says. One that no test calls fails the build, as an unused function. */
#include "tests/support/naive.h"

/* Of a job with one rank. */
static bool my_allreduce(const bool *is_up, const uint64_t *words, size_t count) {
    return *is_up && (words || count == 0);
}

#include "manual_snippets.h"

/* After the snippets, whose names would shadow those of the engine. */
#include "tests/support/team.h"

static void openvms_message_is_the_polynomial_from_1_on(void **state) {
    (void)state;
    cubesum_builder *builder;
    cubesum_program *program;
    EXPECT_OK(cubesum_builder_create(&builder, CUBESUM_BABYBEAR, &test_error));
    cubesum_expr cube = cubesum_expr_pow(builder, cubesum_expr_column(builder, "a", CUBESUM_BASE), 3);
    EXPECT_OK(cubesum_program_compile(builder, &program, &cube, 1, &test_error));
    cubesum_source source = {.size = sizeof source, .columns = 1, .data = (uint32_t[]){2, 5}};
    cubesum_claim claim = {.size = sizeof claim, .program = program};
    cubesum_table table = {sizeof table, 2, 0, &source, 1, &claim, .claim_count = 1};
    cubesum_session_config config = {sizeof config, CUBESUM_BABYBEAR, .tables = &table, .table_count = 1};
    cubesum_context *context = cpu_context();
    cubesum_session *session;
    cubesum_value message[3];
    EXPECT_OK(cubesum_session_create(context, &session, &config, &test_error));
    EXPECT_OK(openvm_message(session, message, 0, &test_error));
    for (uint64_t x = 1; x <= 3; x++)
        assert_value_equal(message[x - 1], naive_pow(CUBESUM_BABYBEAR, naive_integer(2 + 3 * x), 3));
    cubesum_session_destroy(session);
    cubesum_context_destroy(context);
    cubesum_program_destroy(program);
    cubesum_builder_destroy(builder);
}

static void openvms_matrix_is_opened(void **state) {
    (void)state;

    enum { MONTGOMERY_ONE = 268435454 };

    cubesum_openvm_node nodes[] = {{.op = CUBESUM_OPENVM_MAIN, .a = 1}};
    cubesum_openvm_air air = {sizeof air,
                              .common_width = 2,
                              .nodes = nodes,
                              .node_count = 1,
                              .constraints = (uint32_t[]){0},
                              .constraint_count = 1};
    cubesum_openvm_config config = {sizeof config, 4, 3, .airs = &air, .air_count = 1};
    cubesum_context *context = cpu_context();
    cubesum_openvm_key *key;
    cubesum_openvm_proof *proof;
    EXPECT_OK(cubesum_openvm_key_create(&key, &config, &test_error));
    EXPECT_OK(prove_matrix(context, &proof, key, (uint32_t[]){MONTGOMERY_ONE, MONTGOMERY_ONE, 0, 0}, 2, 2,
                           &(cubesum_sponge_state){0}, &test_error));
    assert_value_equal(proof->airs[0]->column_openings[0], naive_integer(1));
    cubesum_openvm_proof_destroy(proof);
    cubesum_openvm_key_destroy(key);
    cubesum_context_destroy(context);
}

static void a_gkr_with_sp1s_weights_verifies(void **state) {
    (void)state;
    cubesum_source leaves = {sizeof leaves, CUBESUM_RANDOM, CUBESUM_EXT, .columns = 1};
    cubesum_tree tree = {sizeof tree, 8, 1, &leaves, &leaves};
    cubesum_gkr_config config = {sizeof config,           CUBESUM_KOALABEAR, CUBESUM_LOW, &tree, 1,
                                 .exchange = sp1_exchange};
    cubesum_transcript *challengers[2];
    for (size_t i = 0; i < COUNT_OF(challengers); i++)
        EXPECT_OK(
            cubesum_transcript_create(&challengers[i], config.field, CUBESUM_SPONGE_LEGACY, &test_error));
    cubesum_context *context = cpu_context();
    cubesum_tree_claim proved, verified;
    cubesum_value proof[20];
    config.user = challengers[0];
    EXPECT_OK(cubesum_gkr_prove(context, &proved, proof, COUNT_OF(proof), &config, &test_error));
    config.user = challengers[1];
    EXPECT_OK(cubesum_gkr_verify(&verified, proof, COUNT_OF(proof), &config, &test_error));
    assert_value_equal(verified.sum.numerator,
                       naive_mul(config.field, naive_integer(8), proved.sum.denominator));
    cubesum_context_destroy(context);
    for (size_t i = 0; i < COUNT_OF(challengers); i++)
        cubesum_transcript_destroy(challengers[i]);
}

/* The polynomial is X. */
static void columns_go_to_the_coset(void **state) {
    (void)state;
    const cubesum_field field = CUBESUM_BABYBEAR;
    const unsigned reversed[] = {0, 2, 1, 3};
    uint32_t trace[4], expected[4];
    for (unsigned row = 0; row < 4; row++) {
        cubesum_value x = naive_pow(field, naive_generator(field, 2), row);
        store_value(field, (char *)&trace[row], x, CUBESUM_BASE, CUBESUM_MONTGOMERY);
        store_value(field, (char *)&expected[reversed[row]], naive_mul(field, naive_integer(31), x),
                    CUBESUM_BASE, CUBESUM_MONTGOMERY);
    }
    cubesum_context *context = cpu_context();
    EXPECT_OK(to_coset(context, CUBESUM_HOST, trace, 1, 2, &test_error));
    assert_memory_equal(trace, expected, sizeof trace);
    cubesum_context_destroy(context);
}

static void a_transport_joins_the_ranks(void **state) {
    (void)state;
    cubesum_comm *comm;
    EXPECT_OK(join(&comm, 0, 1, &(bool){true}, &test_error));
    cubesum_comm_destroy(comm);
    EXPECT_ERROR(join(&comm, 0, 2, &(bool){false}, &test_error), CUBESUM_FAILED, "no route");
}

static void a_key_checks_the_result(void **state) {
    (void)state;
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_table_spec table = {sizeof table, "t", .height = 3};
    EXPECT_OK(cubesum_statement_create(&statement, CUBESUM_KOALABEAR, CUBESUM_LOW, &test_error));
    EXPECT_OK(cubesum_statement_add_public(statement, "result", &(cubesum_value){{9}}, &test_error));
    EXPECT_OK(cubesum_statement_add_table(statement, &builder, &table, &test_error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    EXPECT_OK(cubesum_statement_mark_witness(statement, 0, 1, &test_error));
    EXPECT_OK(cubesum_statement_add_zero(statement, cubesum_expr_parse(builder, "is_last * (a - result)"),
                                         &test_error));
    EXPECT_OK(cubesum_statement_finish(statement, &test_error));
    cubesum_source source = {.size = sizeof source, .columns = 1, .data = (uint32_t[]){2, 5, 9}};
    cubesum_data data = {sizeof data, &source, .source_count = 1};
    cubesum_context *context = cpu_context();
    cubesum_key *key;
    cubesum_proof *proof;
    EXPECT_OK(cubesum_key_create(context, &key, statement, &data, &test_error));
    EXPECT_OK(cubesum_prove(context, &proof, statement, &data, &test_error));
    uint64_t height = 0;
    EXPECT_OK(check_result(&height, key, proof->bytes, proof->byte_count, 9, &test_error));
    assert_int_equal(height, 3);
    EXPECT_ERROR(check_result(&height, key, proof->bytes, proof->byte_count, 8, &test_error),
                 CUBESUM_REJECTED, "result");
    cubesum_proof_destroy(proof);
    cubesum_key_destroy(key);
    cubesum_context_destroy(context);
    cubesum_statement_destroy(statement);
}

enum { FIGURE_ROWS = 1024, FIGURE_RANKS = 4, ROWS_OF_A_DIGIT = 64 };

typedef struct figure {
    cubesum_order order;
    uint32_t row_numbers[FIGURE_ROWS], shards[FIGURE_RANKS][FIGURE_ROWS];
    uint64_t counts[FIGURE_RANKS];
} figure;

static cubesum_status take_own_shard(cubesum_context *context, void *argument, cubesum_error *error) {
    figure *self = argument;
    int rank = rank_of(context);
    return take_shard(context, self->shards[rank], &self->counts[rank], self->row_numbers, FIGURE_ROWS,
                      self->order, error);
}

static void expect_owners(cubesum_order order, const char *spaced_digits) {
    figure taken = {.order = order};
    for (uint32_t row = 0; row < FIGURE_ROWS; row++)
        taken.row_numbers[row] = row;
    EXPECT_OK(team_run(shared_team(FIGURE_RANKS), take_own_shard, &taken));
    uint64_t seen[FIGURE_RANKS] = {0};
    for (size_t row = 0; row < FIGURE_ROWS; row++) {
        int owner = spaced_digits[2 * (row / ROWS_OF_A_DIGIT)] - '0';
        assert_int_equal(taken.shards[owner][seen[owner]++], row);
    }
    assert_memory_equal(taken.counts, seen, sizeof seen);
}

static void ranks_take_the_rows_of_the_figure(void **state) {
    (void)state;
    expect_owners(CUBESUM_LOW, OWNERS_LOW);
    expect_owners(CUBESUM_HIGH, OWNERS_HIGH);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(openvms_message_is_the_polynomial_from_1_on),
                                       cmocka_unit_test(openvms_matrix_is_opened),
                                       cmocka_unit_test(a_gkr_with_sp1s_weights_verifies),
                                       cmocka_unit_test(columns_go_to_the_coset),
                                       cmocka_unit_test(a_key_checks_the_result),
                                       cmocka_unit_test(a_transport_joins_the_ranks),
                                       cmocka_unit_test(ranks_take_the_rows_of_the_figure)};
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
