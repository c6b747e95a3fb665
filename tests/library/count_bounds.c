/* Counts are held to their bounds on every row, however the rows are dealt out, stored and streamed. */
#include "tests/support/team.h"

#include <inttypes.h>
#include <stdlib.h>

/* One table takes back what it gives, so its bus's counts of either sign add up to the magnitudes of n. */
typedef struct account {
    const cubesum_field_info *field;
    unsigned number;
    uint64_t height, *n;
    cubesum_source sources[2];
    cubesum_data data;
    cubesum_statement *statement;
    cubesum_proof *proof;
} account;

/* Plain columns, which a verifier reads in place; a next row; and numerators in the extension. */
static const char *const counts[][2] = {{"n", "minus_n"}, {"n", "-n'"}, {"n + 0 * e", "-n"}};

static cubesum_status fill(void *user, void *out, size_t column_stride, uint64_t first_row, uint64_t rows,
                           cubesum_error *error) {
    (void)error;
    const account *self = user;
    size_t bytes = self->field->word_bytes;
    for (uint64_t i = 0; i < rows; i++) {
        uint64_t n = self->n[first_row + i], minus_n = n ? self->field->modulus - n : 0;
        memcpy((char *)out + i * bytes, &n, bytes);
        memcpy((char *)out + column_stride + i * bytes, &minus_n, bytes);
    }
    return CUBESUM_OK;
}

static cubesum_field field_of(unsigned number) { return (cubesum_field)(1 + number / 3 % 3); }

static account *account_create(unsigned number, uint64_t height) {
    account *self = zeroed(1, sizeof *self);
    *self = (account){cubesum_field_describe(field_of(number)), number, height, .n = zeroed(height, 8)};
    self->sources[0] =
        (cubesum_source){sizeof *self->sources, CUBESUM_CALLBACK, .columns = 2, .fill = fill, .user = self};
    self->sources[1] = (cubesum_source){sizeof *self->sources, CUBESUM_RANDOM, CUBESUM_EXT, .columns = 1};
    self->data = (cubesum_data){sizeof self->data, self->sources, .source_count = 2};
    return self;
}

static void account_destroy(account *self) {
    cubesum_proof_destroy(self->proof);
    cubesum_statement_destroy(self->statement);
    free(self->n);
    free(self);
}

static void state(account *self, const uint64_t *max_count, bool is_free) {
    cubesum_builder *builder;
    cubesum_table_spec table = {.size = sizeof table, .name = "t", .height = self->height};
    cubesum_statement_destroy(self->statement);
    EXPECT_OK(cubesum_statement_create(&self->statement, field_of(self->number),
                                       (cubesum_order)(self->number % 2), &test_error));
    EXPECT_OK(cubesum_statement_set_lookup_pow_bits(self->statement, 2, &test_error));
    EXPECT_OK(cubesum_statement_add_table(self->statement, &builder, &table, &test_error));
    cubesum_expr_column(builder, "n", CUBESUM_BASE);
    cubesum_expr_column(builder, "minus_n", CUBESUM_BASE);
    cubesum_expr_column(builder, "e", CUBESUM_EXT);
    for (unsigned i = 0; i < 2; i++) {
        cubesum_lookup_spec spec = {sizeof spec, "b",
                                    .count = cubesum_expr_parse(builder, counts[self->number % 3][i]),
                                    .max_count = i == 0 ? max_count : NULL, .free_count = is_free};
        EXPECT_OK(cubesum_statement_add_lookup(self->statement, &spec, &test_error));
    }
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
}

static void set_count(account *self, uint64_t row, uint64_t magnitude) {
    self->n[row] = magnitude && random_below(2) ? self->field->modulus - magnitude : magnitude;
}

/* Every row gets a part of the total, so none may be missed or counted twice. */
static void spread(account *self, uint64_t total) {
    for (uint64_t row = 0; row < self->height; row++)
        set_count(self, row, total / self->height + (row < total % self->height));
}

static cubesum_status prove(cubesum_context *context, void *argument, cubesum_error *error) {
    account *self = argument;
    cubesum_proof *proof;
    CUBESUM_TRY(cubesum_prove(context, &proof, self->statement, &self->data, error));
    if (rank_of(context) == 0) {
        cubesum_proof_destroy(self->proof);
        self->proof = proof;
    } else {
        cubesum_proof_destroy(proof);
    }
    return CUBESUM_OK;
}

static cubesum_status verify(cubesum_context *context, void *argument, cubesum_error *error) {
    const account *self = argument;
    return cubesum_verify(context, self->statement, self->proof, &self->data, error);
}

static cubesum_status run(account *self, rank_work work) {
    team *ranks = shared_team(1 + (int)random_below(4));
    team_tune(ranks, (tuning){.drops_layers = true,
                              .streamed_folds = 4 * (unsigned)random_below(2),
                              .chunk_bytes = 1 << 16});
    return team_run(ranks, work, self);
}

static void check_boundary(unsigned number, uint64_t height) {
    account *self = account_create(number, height);
    spread(self, self->field->modulus - 1);
    state(self, NULL, false);
    EXPECT_OK(run(self, prove));
    EXPECT_OK(run(self, verify));

    spread(self, self->field->modulus);
    EXPECT_ERROR(run(self, prove), CUBESUM_INVALID, "bus \"b\": its counts could wrap");
    state(self, NULL, true);
    EXPECT_OK(run(self, prove));
    EXPECT_OK(run(self, verify));
    state(self, NULL, false);
    EXPECT_ERROR(run(self, verify), CUBESUM_INVALID, "bus \"b\": its counts could wrap");
    account_destroy(self);
}

static void a_bus_may_reach_one_less_than_p(void **unused) {
    (void)unused;
    for (unsigned i = 0; i < 18; i++)
        check_boundary(i, 3 + random_below(i < 9 ? 100 : is_on_gpu() ? 300000 : 9000));
}

/* In Goldilocks they add up to a multiple of 2^64: within a thread's rows, a task's, or only over all. */
static void totals_do_not_overflow(void **unused) {
    (void)unused;
    for (uint64_t apart = 1; apart <= 4096; apart *= 8) {
        account *self = account_create(6, 8 * apart);
        for (uint64_t row = 0; row < self->height; row += apart)
            self->n[row] = (uint64_t)1 << 62;
        state(self, NULL, false);
        EXPECT_ERROR(run(self, prove), CUBESUM_INVALID, "could wrap");
        account_destroy(self);
    }
}

static void check_excess(unsigned number, uint64_t height) {
    account *self = account_create(number, height);
    uint64_t bound = 1 + random_below(1000), first = random_below(height);
    spread(self, bound * height);
    state(self, &bound, number % 4 == 0);
    EXPECT_OK(run(self, prove));
    set_count(self, first + random_below(height - first), bound + 7);
    set_count(self, first, bound + 1);
    char expected[128];
    snprintf(expected, sizeof expected,
             "table \"t\", row %" PRIu64 ", lookup 0: the count is %s%" PRIu64 ", and its max_count %" PRIu64,
             first, self->n[first] == bound + 1 ? "" : "-", bound + 1, bound);
    EXPECT_ERROR(run(self, prove), CUBESUM_REJECTED, expected);
    account_destroy(self);
}

static void the_first_row_over_its_max_count_is_named(void **unused) {
    (void)unused;
    for (unsigned i = 0; i < 18; i++)
        check_excess(i, 1 + random_below(i < 9 ? 100 : is_on_gpu() ? 300000 : 9000));
}

static void brief_sample(void **unused) {
    (void)unused;
    for (unsigned i = 0; i < 9; i += 4) {
        check_boundary(i, 4500);
        check_excess(i, 4500);
    }
}

static void a_verifier_without_tables_takes_no_count_on_trust(void **unused) {
    (void)unused;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    account *self = account_create(0, 4);
    self->data.commitment = "root";
    self->data.commitment_bytes = 4;
    state(self, &(uint64_t){1}, false);
    EXPECT_OK(run(self, prove));
    EXPECT_ERROR(cubesum_verify_rounds(self->statement, challenges, self->proof, "root", 4, &test_error),
                 CUBESUM_INVALID, "lookup 0: without the tables, nothing keeps its count from wrapping");
    state(self, &(uint64_t){1}, true);
    EXPECT_OK(cubesum_verify_rounds(self->statement, challenges, self->proof, "root", 4, &test_error));

    EXPECT_OK(cubesum_statement_set_min_bits(self->statement, 124, &test_error));
    EXPECT_ERROR(cubesum_verify_rounds(self->statement, challenges, self->proof, "root", 4, &test_error),
                 CUBESUM_INVALID, "below the floor of 124");
    account_destroy(self);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bus_may_reach_one_less_than_p),
        cmocka_unit_test(totals_do_not_overflow),
        cmocka_unit_test(the_first_row_over_its_max_count_is_named),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(a_verifier_without_tables_takes_no_count_on_trust),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
