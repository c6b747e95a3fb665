/* Statements with lookups, built by calls: the same proof on every schedule, and the same diagnosis. */
#include "tests/support/team.h"

#include <stdlib.h>

enum { TABLES = 2, MOST_VALUES = 3 };

/* Both tables hold the same generated columns a, b and e. One gives the tuples that the other takes. */
typedef struct trade {
    cubesum_statement *statement;
    cubesum_builder *builder;
    cubesum_source sources[2 * TABLES];
    cubesum_data data;
    cubesum_proof *expected;
} trade;

typedef struct lookup_text {
    const char *bus, *count, *values[MOST_VALUES];
    bool is_free;
} lookup_text;

static const lookup_text traded[] = {{"pairs", "1", {"a", "b'"}, false},
                                     {"pairs", "a * b", {"a", "b'", "0"}, true},
                                     {"mixed", "is_first", {"e * a + k", "b^3", "7"}, false},
                                     {"nothing", "b", {NULL}, true},
                                     {"mixed", "e", {"e'"}, true}};

static cubesum_status add_lookup(trade *self, const lookup_text *text, bool is_taken, const uint64_t *most) {
    cubesum_expr values[MOST_VALUES], count = cubesum_expr_parse(self->builder, text->count);
    cubesum_lookup_spec spec = {sizeof spec,
                                text->bus,
                                values,
                                .max_count = most,
                                .free_count = text->is_free,
                                .count = is_taken ? cubesum_expr_neg(self->builder, count) : count};
    for (; spec.value_count < MOST_VALUES && text->values[spec.value_count]; spec.value_count++)
        values[spec.value_count] = cubesum_expr_parse(self->builder, text->values[spec.value_count]);
    return cubesum_statement_add_lookup(self->statement, &spec, &test_error);
}

static void add_table_of(trade *self, const char *name, uint64_t height, cubesum_type type_of_e) {
    cubesum_table_spec table = {.size = sizeof table, .name = name, .height = height};
    EXPECT_OK(cubesum_statement_add_table(self->statement, &self->builder, &table, &test_error));
    cubesum_expr_column(self->builder, "a", CUBESUM_BASE);
    cubesum_expr_column(self->builder, "b", CUBESUM_BASE);
    cubesum_expr_column(self->builder, "e", type_of_e);
    cubesum_source *sources = self->sources + self->data.source_count;
    sources[0] = (cubesum_source){sizeof *sources, CUBESUM_RANDOM, CUBESUM_BASE, .columns = 2, .seed = 1};
    sources[1] = (cubesum_source){sizeof *sources, CUBESUM_RANDOM, type_of_e, .columns = 1, .seed = 2};
    self->data.source_count += 2;
}

static void add_table(trade *self, const char *name, uint64_t height) {
    add_table_of(self, name, height, CUBESUM_EXT);
}

static trade *trade_begin(unsigned number) {
    trade *self = zeroed(1, sizeof *self);
    self->data = (cubesum_data){.size = sizeof self->data, .sources = self->sources};
    EXPECT_OK(cubesum_statement_create(&self->statement, (cubesum_field)(1 + number % 3),
                                       (cubesum_order)(number % 2), &test_error));
    EXPECT_OK(cubesum_statement_add_public(self->statement, "k", &(cubesum_value){{5, 6}}, &test_error));
    return self;
}

/* The taker leaves out the first `forgotten` lookups. */
static trade *trade_create(unsigned number, uint64_t height, size_t lookups, size_t forgotten) {
    trade *self = trade_begin(number);
    EXPECT_OK(
        cubesum_statement_set_lookup_pow_bits(self->statement, (unsigned)random_below(13), &test_error));
    for (size_t table = 0; table < TABLES; table++) {
        add_table(self, table ? "taker" : "giver", height);
        for (size_t i = table * forgotten; i < lookups; i++)
            EXPECT_OK(add_lookup(self, &traded[i], table, NULL));
    }
    cubesum_sum_spec sum = {.size = sizeof sum, .of = cubesum_expr_parse(self->builder, "a * e")};
    cubesum_expr constraint = cubesum_expr_parse(self->builder, "is_last * is_transition * b");
    EXPECT_OK(cubesum_statement_add_sum(self->statement, &sum, &test_error));
    EXPECT_OK(cubesum_statement_add_zero(self->statement, constraint, &test_error));
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
    return self;
}

static void trade_destroy(trade *self) {
    cubesum_proof_destroy(self->expected);
    cubesum_statement_destroy(self->statement);
    free(self);
}

static cubesum_status prove(cubesum_context *context, void *argument, cubesum_error *error) {
    const trade *self = argument;
    cubesum_proof *proof;
    if (context->tuning.always_runs_compiled)
        CUBESUM_TRY(cubesum_statement_prepare(context, self->statement, error));
    CUBESUM_TRY(cubesum_prove(context, &proof, self->statement, &self->data, error));
    bool is_same = self->expected && memcmp(proof->bytes, self->expected->bytes, proof->byte_count) == 0;
    cubesum_proof_destroy(proof);
    return is_same ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "the proof differs");
}

static cubesum_status prove_on(trade *self, int ranks, tuning forced) {
    team_tune(shared_team(ranks), forced);
    return team_run(shared_team(ranks), prove, self);
}

static cubesum_status prove_on_one_cpu(trade *self) {
    cubesum_context *context = cpu_context();
    context->tuning.avoids_tuned_kernels = true;
    cubesum_status status =
        cubesum_prove(context, &self->expected, self->statement, &self->data, &test_error);
    if (status == CUBESUM_OK)
        EXPECT_OK(cubesum_verify(context, self->statement, self->expected, &self->data, &test_error));
    cubesum_context_destroy(context);
    return status;
}

static void check_trade(trade *self, unsigned tries) {
    EXPECT_OK(prove_on_one_cpu(self));
    for (unsigned i = 0; i < tries; i++)
        EXPECT_OK(prove_on(self, i ? 1 + (int)random_below(MAX_TEAM) : 1, i ? random_tuning() : (tuning){0}));
    trade_destroy(self);
}

static void short_tables(void **state) {
    (void)state;
    for (unsigned i = 0; i < 30; i++)
        check_trade(trade_create(i, 1 + random_below(2u << random_below(11)), 1 + i % COUNT_OF(traded), 0),
                    4);
}

static void tall_tables(void **state) {
    (void)state;
    uint64_t shortest = is_on_gpu() ? 200000 : 5000;
    for (unsigned i = 0; i < 6; i++)
        check_trade(trade_create(i, shortest + random_below(shortest), COUNT_OF(traded) - i / 3, 0), 2);
}

/* More terms than a kernel binds at once, in base columns alone or beside others. */
static trade *trade_of_long_tuples(unsigned number, uint64_t height, bool is_plain) {
    enum { VALUES = 45 };

    static const char *const texts[] = {"a", "3 * b - a' + 1", "9", "a * b", "e"};
    trade *self = trade_begin(number);
    for (size_t table = 0; table < TABLES; table++) {
        add_table_of(self, table ? "taker" : "giver", height, is_plain ? CUBESUM_BASE : CUBESUM_EXT);
        cubesum_expr values[VALUES],
            count = cubesum_expr_parse(self->builder, table ? "2 - b - a" : "a + b - 2");
        for (size_t i = 0; i < VALUES; i++)
            values[i] = cubesum_expr_parse(self->builder, texts[i % COUNT_OF(texts)]);
        for (size_t length = 2; length <= VALUES; length += 21) {
            cubesum_lookup_spec spec = {sizeof spec, "long",         values,
                                        length,      .count = count, .free_count = true};
            EXPECT_OK(cubesum_statement_add_lookup(self->statement, &spec, &test_error));
        }
    }
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
    return self;
}

static void long_tuples(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++)
        check_trade(trade_of_long_tuples(i, 1 + random_below(3000), i < 6), 3);
}

static void compiled_expressions(void **state) {
    (void)state;
    if (!is_on_gpu())
        skip();
    for (unsigned i = 0; i < 6; i++) {
        trade *self = trade_create(i, 3000 + random_below(3000), COUNT_OF(traded) - i % 2, 0);
        EXPECT_OK(prove_on_one_cpu(self));
        EXPECT_OK(prove_on(self, 1 + (int)i / 3, (tuning){.always_runs_compiled = true}));
        trade_destroy(self);
    }
}

/* With tall tables every bucket holds several tuples that do not cancel, and has to be split. */
static void expect_one_diagnosis(unsigned number, uint64_t height, int ranks) {
    trade *self = trade_create(number, height, 4, 1);
    EXPECT_ERROR(prove_on_one_cpu(self), CUBESUM_REJECTED, "add up to 1, not 0; table \"giver\", row ");
    cubesum_error first = test_error;
    EXPECT_ERROR(prove_on(self, ranks, (tuning){0}), CUBESUM_REJECTED, first.message);
    trade_destroy(self);
}

static void a_diagnosis_is_the_same_everywhere(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++)
        expect_one_diagnosis(i, 1 + random_below(i < 9 ? 100 : 30000), 1 + (int)random_below(MAX_TEAM));
}

static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 3; i++) {
        check_trade(trade_create(i, 700, COUNT_OF(traded) - i, 0), 1);
        expect_one_diagnosis(i, 300, 1);
    }
}

/* The counts are all 0. */
static cubesum_status verify_rounds_with(const char *const *counts) {
    trade *self = trade_begin(0);
    add_table(self, "t", 1);
    for (; *counts; counts++)
        EXPECT_OK(add_lookup(self, &(lookup_text){"b", *counts, {"a"}, false}, false, NULL));
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
    self->data.commitment = "root";
    self->data.commitment_bytes = 4;
    EXPECT_OK(prove_on_one_cpu(self));
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    cubesum_status status =
        cubesum_verify_rounds(self->statement, challenges, self->expected, "root", 4, &test_error);
    trade_destroy(self);
    return status;
}

static void without_tables_a_bus_may_have_one_listing(void **state) {
    (void)state;
    EXPECT_OK(verify_rounds_with((const char *[]){"0", "-(b' - b)", NULL}));
    EXPECT_ERROR(verify_rounds_with((const char *[]){"0", "b' - b", NULL}), CUBESUM_INVALID,
                 "lookup 1: without");
    EXPECT_ERROR(verify_rounds_with((const char *[]){"-(b' - b)", "-(a' - a)", NULL}), CUBESUM_INVALID,
                 "lookup 1: without");
}

static void a_refused_lookup_leaves_no_trace(void **state) {
    (void)state;
    trade *plain = trade_begin(0), *self = trade_begin(0);
    cubesum_lookup_spec spec = {.size = sizeof spec, .bus = "pairs", .value_count = 1};
    EXPECT_ERROR(cubesum_statement_add_lookup(self->statement, &spec, &test_error), CUBESUM_INVALID, "table");
    add_table(plain, "t", 10);
    add_table(self, "t", 10);
    EXPECT_ERROR(cubesum_statement_add_lookup(self->statement, NULL, &test_error), CUBESUM_INVALID, "NULL");
    EXPECT_ERROR(cubesum_statement_add_lookup(self->statement, &spec, &test_error), CUBESUM_INVALID, "NULL");
    EXPECT_ERROR(add_lookup(self, &(lookup_text){"", "1", {"a"}, false}, false, NULL), CUBESUM_INVALID,
                 "a bus needs a name");
    EXPECT_ERROR(add_lookup(self, &(lookup_text){"other", "3", {"a"}, false}, true, &(uint64_t){2}),
                 CUBESUM_INVALID, "the count's magnitude is 3, and its max_count 2");
    EXPECT_ERROR(cubesum_statement_set_lookup_pow_bits(self->statement, 31, &test_error), CUBESUM_INVALID,
                 "at most 30 bits");
    for (unsigned i = 0; i < 4; i++)
        EXPECT_OK(add_lookup(i < 2 ? plain : self, traded, i % 2, NULL));
    EXPECT_OK(cubesum_statement_finish(plain->statement, &test_error));
    EXPECT_OK(cubesum_statement_finish(self->statement, &test_error));
    EXPECT_ERROR(cubesum_statement_add_lookup(self->statement, &spec, &test_error), CUBESUM_INVALID,
                 "is finished");
    EXPECT_OK(prove_on_one_cpu(plain));
    EXPECT_OK(prove_on_one_cpu(self));
    assert_memory_equal(self->expected->bytes, plain->expected->bytes, plain->expected->byte_count);
    trade_destroy(plain);
    trade_destroy(self);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_tables),
        cmocka_unit_test(tall_tables),
        cmocka_unit_test(long_tuples),
        cmocka_unit_test(compiled_expressions),
        cmocka_unit_test(a_diagnosis_is_the_same_everywhere),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(a_refused_lookup_leaves_no_trace),
        cmocka_unit_test(without_tables_a_bus_may_have_one_listing),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
