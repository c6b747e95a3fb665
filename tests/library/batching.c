/* Proofs without sums, whose claims the session batches. A proof that passes its own check has the true
 * messages, so these look for one on every schedule. */
#include "tests/support/ragged.h"

enum { MOST_TABLES = 12 };

/* Every table has the generated columns a and b. */
typedef struct crowd {
    cubesum_statement *statement;
    cubesum_source sources[MOST_TABLES];
    cubesum_data data;
} crowd;

/* Programs of low and high degrees, products, and constants. Some are not zero where the columns are. */
static const char *const constraints[] = {"is_transition * is_last * a",
                                          "(is_last + is_transition - 1) * (b + 2)",
                                          "a * b - b * a",
                                          "(is_last + is_transition - 1) * (a' + 1)^8",
                                          "(is_last + is_transition - 1) * (a + b)^31",
                                          "0"};
static const char *const tuples[] = {"a + 3", "a * b' + a^3 + 1", "is_last * b + 5", "7", "(a + 1)^11"};

static void add_table(crowd *self, uint64_t height, const char *constraint, const char *tuple) {
    const char name[] = {(char)('a' + self->data.source_count), '\0'};
    cubesum_table_spec table = {.size = sizeof table, .name = name, .height = height};
    cubesum_builder *builder;
    EXPECT_OK(cubesum_statement_add_table(self->statement, &builder, &table, &test_error));
    cubesum_expr_column(builder, "a", CUBESUM_BASE);
    cubesum_expr_column(builder, "b", CUBESUM_BASE);
    self->sources[self->data.source_count++] =
        (cubesum_source){sizeof(cubesum_source), CUBESUM_RANDOM, .columns = 2, .seed = height};
    EXPECT_OK(
        cubesum_statement_add_zero(self->statement, cubesum_expr_parse(builder, constraint), &test_error));
    for (unsigned takes = 0; tuple && takes < 2; takes++) {
        cubesum_expr value = cubesum_expr_parse(builder, tuple);
        cubesum_lookup_spec lookup = {sizeof lookup, name, &value, 1,
                                      .count = cubesum_expr_parse(builder, takes ? "-1" : "1")};
        EXPECT_OK(cubesum_statement_add_lookup(self->statement, &lookup, &test_error));
    }
}

/* The last table fails on its last row, if it has a `false_height`. */
static void crowd_open(crowd *self, unsigned number, size_t tables, uint64_t false_height) {
    *self = (crowd){.data = {.size = sizeof self->data, .sources = self->sources}};
    EXPECT_OK(cubesum_statement_create(&self->statement, (cubesum_field)(1 + number % 3),
                                       (cubesum_order)(number % 2), &test_error));
    EXPECT_OK(cubesum_statement_set_lookup_pow_bits(self->statement, 0, &test_error));
    EXPECT_OK(cubesum_statement_set_skip(self->statement, number % (CUBESUM_MAX_SKIP + 1), &test_error));
    for (size_t i = 0; i < tables; i++) {
        uint64_t most = power_of_two((unsigned)random_below(11));
        add_table(self, most - (random_below(2) ? random_below(most) : 0),
                  constraints[random_below(COUNT_OF(constraints))],
                  number % 5 ? tuples[random_below(COUNT_OF(tuples))] : NULL);
    }
    if (false_height)
        add_table(self, false_height, "is_last * (a^2 + b)", NULL);
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
}

static cubesum_status prove(cubesum_context *context, void *argument, cubesum_error *error) {
    const crowd *self = argument;
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_prove(context, &proof, self->statement, &self->data, error));
    cubesum_proof_destroy(proof);
    return CUBESUM_OK;
}

static cubesum_status prove_crowd(unsigned number, size_t tables, uint64_t false_height) {
    crowd job;
    team *ranks = shared_team(1 + (int)random_below(3));
    tuning forced = random_tuning();
    forced.always_runs_compiled = false;
    team_tune(ranks, forced);
    crowd_open(&job, number, tables, false_height);
    cubesum_status status = team_run(ranks, prove, &job);
    cubesum_statement_destroy(job.statement);
    return status;
}

static void every_field_order_and_skip(void **state) {
    (void)state;
    for (unsigned number = 0; number < 3 * 2 * (CUBESUM_MAX_SKIP + 1) * 5; number++)
        EXPECT_OK(prove_crowd(number, 1 + random_below(MOST_TABLES), 0));
}

static void a_false_row_shows_in_a_table_of_any_height(void **state) {
    (void)state;
    static const uint64_t heights[] = {1, 2, 3, 8, 33, 64, 100, 1024, 3000};
    for (unsigned number = 0; number < COUNT_OF(heights) * (CUBESUM_MAX_SKIP + 1); number++) {
        char message[32];
        uint64_t height = heights[number % COUNT_OF(heights)];
        snprintf(message, sizeof message, "\"d\", row %u:", (unsigned)height - 1);
        EXPECT_ERROR(prove_crowd(number, 3, height), CUBESUM_REJECTED, message);
    }
}

/* Each rank keeps its own share of a claim's running sum, also where its table is streamed or gathered. */
static void streamed_tables(void **state) {
    (void)state;
    for (unsigned number = 0; number < 12; number++) {
        unsigned claims = WITH_CONSTRAINTS | WITH_LOOKUPS | (number < 6 ? WITH_SKIP : 0);
        ragged *job = ragged_create(ragged_case(number, claims, 5000));
        team *ranks = shared_team(1 + (int)number % 4);
        team_tune(ranks, (tuning){.streamed_folds = 1 + number % 2, .chunk_bytes = 1 << 14});
        EXPECT_OK(team_run(ranks, ragged_prove, job));
        ragged_destroy(job);
    }
}

static void brief_sample(void **state) {
    (void)state;
    EXPECT_OK(prove_crowd(3, MOST_TABLES, 0));
    EXPECT_OK(prove_crowd(14, 3, 0));
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_order_and_skip),
        cmocka_unit_test(a_false_row_shows_in_a_table_of_any_height),
        cmocka_unit_test(streamed_tables),
        cmocka_unit_test(brief_sample),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
