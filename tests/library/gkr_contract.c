/* What <cubesum/gkr.h> promises about transcripts, false proofs, memory and bad arguments. */
#include "tests/support/grove.h"
#include "tests/support/ledger.h"

#include <stdlib.h>

#define FIELD CUBESUM_KOALABEAR

/* One tree of generated leaves, and the built-in transcript. Tests change a part of it. */
typedef struct job {
    cubesum_source numerators, denominators;
    cubesum_tree tree;
    cubesum_gkr_config config;
    cubesum_context *context;
    cubesum_tree_claim claim;
    value_list proof;
} job;

static void restart_transcript(job *self) {
    cubesum_transcript_destroy(self->config.transcript);
    EXPECT_OK(
        cubesum_transcript_create(&self->config.transcript, FIELD, CUBESUM_SPONGE_DEFAULT, &test_error));
}

static int set_up(void **state) {
    job *self = *state = zeroed(1, sizeof *self);
    self->numerators = (cubesum_source){sizeof self->numerators, CUBESUM_RANDOM, CUBESUM_BASE, .columns = 3};
    self->denominators =
        (cubesum_source){sizeof self->denominators, CUBESUM_RANDOM, CUBESUM_EXT, .columns = 3};
    self->tree = (cubesum_tree){sizeof self->tree, 700, 3, &self->numerators, &self->denominators};
    self->config = (cubesum_gkr_config){sizeof self->config, FIELD, .trees = &self->tree, .tree_count = 1};
    self->context = test_context((cubesum_context_options){0});
    restart_transcript(self);
    EXPECT_OK(cubesum_gkr_proof_length(&self->proof.count, &self->config, &test_error));
    return 0;
}

static int tear_down(void **state) {
    job *self = *state;
    cubesum_transcript_destroy(self->config.transcript);
    cubesum_context_destroy(self->context);
    free(self);
    return 0;
}

static cubesum_status prove(job *self) {
    return cubesum_gkr_prove(self->context, &self->claim, self->proof.values, self->proof.count,
                             &self->config, &test_error);
}

static cubesum_status verify(job *self) {
    restart_transcript(self);
    return cubesum_gkr_verify(&self->claim, self->proof.values, self->proof.count, &self->config,
                              &test_error);
}

static void prover_and_verifier_leave_their_transcripts_alike(void **state) {
    job *self = *state;
    EXPECT_OK(prove(self));
    cubesum_tree_claim proved = self->claim;
    uint64_t next = cubesum_transcript_sample(self->config.transcript);
    self->tree.numerators = self->tree.denominators = NULL;
    EXPECT_OK(verify(self));
    assert_memory_equal(&self->claim, &proved, sizeof proved);
    assert_int_equal(cubesum_transcript_sample(self->config.transcript), next);
}

static void any_changed_value_is_rejected(void **state) {
    job *self = *state;
    EXPECT_OK(prove(self));
    for (cubesum_value *value = self->proof.values; value < self->proof.values + self->proof.count; value++) {
        cubesum_value honest = *value;
        *value = naive_add(FIELD, honest, naive_integer(1));
        EXPECT_ERROR(verify(self), CUBESUM_REJECTED, "does not match its children");
        *value = honest;
        value->coefficients[random_below(4)] += cubesum_field_describe(FIELD)->modulus;
        EXPECT_ERROR(verify(self), CUBESUM_REJECTED, "not one of the field");
        *value = honest;
    }
    self->tree.height = 512;
    EXPECT_ERROR(verify(self), CUBESUM_REJECTED, "a proof for these trees has");
}

/* Every layer of a tree of 0/0 is consistent. */
static void a_proof_of_zeros_is_rejected(void **state) {
    EXPECT_ERROR(verify(*state), CUBESUM_REJECTED, "tree 0 has a denominator of 0");
}

static void a_bad_leaf_is_found_anywhere(void **state) {
    (void)state;
    for (unsigned i = 0; i < 72; i++) {
        grove *self = grove_create((cubesum_field)(1 + i % 3), (cubesum_order)random_below(2));
        uint64_t height = 1 + random_below(2u << random_below(11));
        grove_add_tree(self, 9, 2, "ee");
        grove_add_tree(self, height, 2, random_below(2) ? "be" : "ee");
        bool is_zero = i % 4 == 0;
        cubesum_value *leaf = matrix_at(i % 2 ? &self->numerators[1] : &self->denominators[1],
                                        random_below(2), random_below(2) ? height - 1 : random_below(height));
        *leaf = (cubesum_value){{is_zero ? 0 : cubesum_field_describe(self->field)->modulus}};
        cubesum_status status = team_run(shared_team(1 + (int)random_below(4)), grove_prove, self);
        if (is_zero)
            EXPECT_ERROR(status, CUBESUM_REJECTED, "tree 1 has a denominator of 0");
        else
            EXPECT_ERROR(status, CUBESUM_INVALID, "not below p");
        grove_destroy(self);
    }
}

static void the_workspace_query_is_exact_and_nothing_leaks(void **state) {
    job *self = *state;
    ledger books;
    cubesum_context_destroy(self->context);
    self->context = test_context(ledger_options(&books));
    for (unsigned way = 0; way < 4; way++) {
        size_t promised;
        self->numerators.type = (cubesum_type)(way % 2);
        self->config.order = (cubesum_order)(way / 2);
        books = (ledger){0};
        EXPECT_OK(cubesum_gkr_workspace(self->context, &promised, &self->config, &test_error));
        assert_int_equal(books.requests, 0);
        EXPECT_OK(prove(self));
        assert_int_equal(books.total, promised);
        assert_int_equal(books.held, 0);
    }
    for (unsigned failing = books.requests; failing > 0; failing--) {
        books = (ledger){.failing_request = failing};
        EXPECT_ERROR(prove(self), CUBESUM_FAILED, "out of memory");
        assert_int_equal(books.held, 0);
    }
}

/* Between powers of two, high order keeps that against the padded leaves, or against extension ones. */
static void workspace_is_at_most_one_and_a_half_times_the_leaves(void **state) {
    enum { FIXED_BYTES = 1 << 15 };

    job *self = *state;
    self->numerators.origin = self->denominators.origin = is_on_gpu() ? CUBESUM_DEVICE : CUBESUM_HOST;
    self->numerators.data = self->denominators.data = self;
    for (unsigned i = 0; i < 400; i++) {
        uint64_t power = (uint64_t)1 << (14 + random_below(20));
        self->tree.height = power + (i % 3 == 2 ? random_below(power) : i % 3);
        self->numerators.type = (cubesum_type)random_below(2);
        self->config.order = (cubesum_order)random_below(2);
        bool is_ragged = self->config.order == CUBESUM_HIGH && self->tree.height > power;
        uint64_t rows = is_ragged ? 2 * power : self->tree.height;
        size_t bytes, ext = stored_bytes(FIELD, CUBESUM_EXT),
                      leaf = stored_bytes(FIELD, self->numerators.type) + ext;
        EXPECT_OK(cubesum_gkr_workspace(self->context, &bytes, &self->config, &test_error));
        assert_in_range(bytes, 1, rows * self->tree.columns * leaf * 3 / 2);
        assert_in_range(bytes, 1, self->tree.height * self->tree.columns * 2 * ext * 3 / 2 + FIXED_BYTES);
    }
}

static cubesum_status misbehave(void *user, cubesum_value *challenges, size_t challenge_count,
                                cubesum_gkr_step step, const cubesum_value *message, size_t message_count,
                                cubesum_error *error) {
    (void)message, (void)message_count;
    if (challenge_count > 0 && !user)
        challenges[challenge_count - 1].coefficients[0] = UINT64_MAX;
    return step == CUBESUM_GKR_ROUND ? CUBESUM_FAIL(error, CUBESUM_FAILED, "the line is down") : CUBESUM_OK;
}

static void an_exchange_can_fail(void **state) {
    job self = *(job *)*state;
    self.config.exchange = misbehave;
    EXPECT_ERROR(prove(&self), CUBESUM_INVALID, "either a transcript or an exchange");
    self.config.transcript = NULL;
    EXPECT_ERROR(prove(&self), CUBESUM_INVALID, "challenges");
    self.config.user = &self;
    EXPECT_ERROR(prove(&self), CUBESUM_FAILED, "the line is down");
}

#define EXPECT_REFUSAL(member, value, phrase)                                                                \
    do {                                                                                                     \
        __typeof__(self->member) kept = self->member;                                                        \
        self->member = (value);                                                                              \
        EXPECT_ERROR(prove(self), CUBESUM_INVALID, phrase);                                                  \
        self->member = kept;                                                                                 \
    } while (0)

static void bad_arguments(void **state) {
    job *self = *state;
    EXPECT_REFUSAL(config.size, 0, "size");
    EXPECT_REFUSAL(config.field, CUBESUM_BABYBEAR, "the transcript is for koalabear");
    EXPECT_REFUSAL(config.order, 2, "order");
    EXPECT_REFUSAL(config.trees, NULL, "NULL");
    EXPECT_REFUSAL(config.tree_count, 0, "from 1 to 4096 trees");
    EXPECT_REFUSAL(config.transcript, NULL, "either a transcript or an exchange");
    EXPECT_REFUSAL(tree.height, 0, "tree 0");
    EXPECT_REFUSAL(tree.height, (uint64_t)1 << 39, "over 2^40 leaves");
    EXPECT_REFUSAL(tree.columns, 0, "columns");
    EXPECT_REFUSAL(tree.columns, 4, "the source has 3 columns, and the tree 4");
    EXPECT_REFUSAL(tree.denominators, NULL, "denominators");
    EXPECT_REFUSAL(proof.count, 5, "values, not 5");
    EXPECT_OK(prove(self));
}

#define JOB_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        JOB_TEST(prover_and_verifier_leave_their_transcripts_alike),
        JOB_TEST(any_changed_value_is_rejected),
        JOB_TEST(a_proof_of_zeros_is_rejected),
        cmocka_unit_test(a_bad_leaf_is_found_anywhere),
        JOB_TEST(the_workspace_query_is_exact_and_nothing_leaks),
        JOB_TEST(workspace_is_at_most_one_and_a_half_times_the_leaves),
        JOB_TEST(an_exchange_can_fail),
        JOB_TEST(bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
