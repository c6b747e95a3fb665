/* OpenVM's constraint phase against a naive verifier, on any ranks and by every way through a stack. */
#include "engine/runtime/usage.h"
#include "tests/support/naive_openvm.h"
#include "tests/support/team.h"

#include <inttypes.h>
#include <stdlib.h>

enum { P = 2013265921 };

static cubesum_status prove_on(openvm_sample *sample, int ranks, tuning forced, size_t memory_limit) {
    team *all = shared_team(ranks);
    team_tune(all, forced);
    team_limit(all, memory_limit);
    return team_run(all, openvm_sample_prove, sample);
}

/* The sponge has observed all messages. */
static void expect_sponge(openvm_sample *sample, int ranks, tuning forced,
                          const cubesum_sponge_state *after) {
    EXPECT_OK(prove_on(sample, ranks, forced, SIZE_MAX));
    for (int rank = 0; rank < ranks; rank++)
        assert_memory_equal(&sample->proofs[rank]->sponge, after, sizeof *after);
}

static cubesum_sponge_state prove_and_verify(openvm_sample *sample) {
    EXPECT_OK(prove_on(sample, 1, (tuning){0}, SIZE_MAX));
    naive_openvm_verify(sample, sample->proofs[0]);
    return sample->proofs[0]->sponge;
}

static int random_ranks(void) { return 1 + (int)random_below(MAX_TEAM); }

/* With few nodes in a pile, trees join in many layers and rounds. */
static tuning stack_tuning(unsigned turn) {
    tuning forced = random_tuning();
    forced.avoids_host_tail = turn % 4 != 3;
    forced.drops_layers = turn % 3 != 0;
    forced.streamed_folds = turn % 3 == 2 ? 1 + (unsigned)random_below(6) : 0;
    forced.chunk_bytes = (size_t)1 << (12 + random_below(6));
    return forced;
}

static void try_samples(unsigned count, unsigned least_variables, unsigned most_variables, unsigned turns) {
    for (unsigned i = 0; i < count; i++) {
        unsigned tallest = least_variables + (unsigned)random_below(most_variables - least_variables + 1);
        openvm_sample *sample =
            openvm_sample_create(i % (CUBESUM_MAX_SKIP + 1), 1 + (unsigned)random_below(5), tallest);
        cubesum_sponge_state after = prove_and_verify(sample);
        for (unsigned turn = i * turns; turn < (i + 1) * turns; turn++)
            expect_sponge(sample, turn % 5 ? random_ranks() : 1, stack_tuning(turn), &after);
        openvm_sample_destroy(sample);
    }
}

static void short_tables_with_every_skip(void **state) {
    (void)state;
    try_samples(42, 0, 7, 2);
}

static void tall_tables_join_the_pile_in_turn(void **state) {
    (void)state;
    try_samples(7, 10, 12, 5);
}

static void brief_sample(void **state) {
    (void)state;
    try_samples(1, 11, 11, 3);
    openvm_sample *sample = openvm_sample_create(4, 3, 6);
    prove_and_verify(sample);
    openvm_sample_destroy(sample);
}

static openvm_sample *sample_with(unsigned tallest, size_t fewest_interactions) {
    for (;;) {
        openvm_sample *sample = openvm_sample_create(4, 3, tallest);
        if (sample->airs->interaction_count >= fewest_interactions && sample->airs->constraint_count > 0)
            return sample;
        openvm_sample_destroy(sample);
    }
}

/* Only so many leaves keep a GPU's trees apart without a tuning. The CPU's proofs are verified above. */
static void a_large_stack_is_the_same_on_any_machine(void **state) {
    (void)state;
    openvm_sample *sample = sample_with(is_on_gpu() ? 20 : 15, 4);
    cubesum_context *host = cpu_context();
    EXPECT_OK(openvm_sample_prove(host, sample, &test_error));
    cubesum_sponge_state after = sample->proofs[0]->sponge;
    for (int ranks = 1; ranks <= 3; ranks++)
        expect_sponge(sample, ranks, (tuning){0}, &after);
    cubesum_context_destroy(host);
    openvm_sample_destroy(sample);
}

static size_t peak_bytes(openvm_sample *sample, tuning forced, size_t memory_limit) {
    cubesum_context *context = shared_team(1)->members->context;
    context_take_usage(context);
    EXPECT_OK(prove_on(sample, 1, forced, memory_limit));
    return context_take_usage(context).memory_bytes;
}

static void the_leaves_are_never_whole_and_a_limit_is_kept(void **state) {
    (void)state;

    /* Leaves that were held would take 20 bytes each, and their first fold 8 more. */
    enum { LEAF_BYTES = 24, INTERACTIONS = 16, VARIABLES = 14 };

    openvm_sample *sample = sample_with(VARIABLES, 2);
    cubesum_openvm_interaction *interactions = sample->own->interactions;
    cubesum_openvm_node *nodes = sample->own->nodes;
    nodes[0] = (cubesum_openvm_node){.op = CUBESUM_OPENVM_MAIN, .b = (uint32_t)sample->airs->cached_count};
    nodes[1] = (cubesum_openvm_node){.op = CUBESUM_OPENVM_NEG};
    for (uint32_t i = 0; i < INTERACTIONS; i++)
        interactions[i] =
            (cubesum_openvm_interaction){sizeof *interactions, &interactions->count, 1, .count = i % 2};
    sample->airs->node_count = 2;
    sample->airs->constraint_count = sample->airs->need_rot = 0;
    sample->airs->interaction_count = INTERACTIONS;
    sample->config.air_count = 1;
    cubesum_openvm_key_destroy(sample->key);
    EXPECT_OK(cubesum_openvm_key_create(&sample->key, &sample->config, &test_error));
    tuning small = {
        .rounds_per_pass = 2, .avoids_host_tail = true, .drops_layers = true, .chunk_bytes = 1 << 16};
    size_t leaf_bytes = (size_t)LEAF_BYTES * INTERACTIONS << VARIABLES;
    assert_in_range(peak_bytes(sample, small, SIZE_MAX), leaf_bytes / 2, leaf_bytes - 1);
    cubesum_sponge_state after = sample->proofs[0]->sponge;
    assert_in_range(peak_bytes(sample, (tuning){.avoids_host_tail = true}, leaf_bytes / 4), 1,
                    leaf_bytes / 4);
    assert_memory_equal(&sample->proofs[0]->sponge, &after, sizeof after);
    EXPECT_ERROR(prove_on(sample, 1, small, 1000), CUBESUM_FAILED, "ranks would");
    openvm_sample_destroy(sample);
}

static void the_traces_are_not_written(void **state) {
    (void)state;
    for (unsigned tallest = 2; tallest < 12; tallest += 8) {
        openvm_sample *sample = sample_with(tallest, 2);
        const sample_air *own = sample->own;
        prove_and_verify(sample);
        uint32_t *words = zeroed(own->width * own->height, sizeof *words);
        if (is_on_gpu())
            device_read(words, own->stored, own->width * own->height * sizeof *words);
        for (size_t i = 0; i < own->width * own->height; i++)
            assert_int_equal((is_on_gpu() ? words : own->stored)[i], ((uint64_t)own->cells[i] << 32) % P);
        free(words);
        openvm_sample_destroy(sample);
    }
}

static void a_false_cell_is_reported_at_its_row(void **state) {
    (void)state;
    for (unsigned tallest = 0; tallest < 12; tallest++) {
        openvm_sample *sample = sample_with(tallest, tallest % 2);
        sample_air *own = sample->own;
        uint64_t row = tallest % 3 ? random_below(own->height) : own->height - 1;
        uint32_t *cell = &own->cells[(own->width - 1) * own->height + row];
        *cell = (*cell + P - 5) % P;
        openvm_sample_store(sample);
        char phrase[100];
        snprintf(phrase, sizeof phrase, "table \"air0\", row %" PRIu64 ": constraint %zu is 5, not 0", row,
                 sample->airs->constraint_count - 1);
        EXPECT_ERROR(prove_on(sample, random_ranks(), stack_tuning(tallest), SIZE_MAX), CUBESUM_REJECTED,
                     phrase);
        assert_null(sample->proofs[0]);
        openvm_sample_destroy(sample);
    }
}

/* One AIR of one column, which it sends on bus 7 unless told otherwise. */
typedef struct tiny {
    cubesum_openvm_node nodes[3];
    cubesum_openvm_interaction interaction;
    cubesum_openvm_air air;
    cubesum_openvm_config config;
    uint32_t first_node, cells[4];
    cubesum_source source;
    cubesum_openvm_trace traces[2];
    cubesum_sponge_state sponge;
} tiny;

static tiny *tiny_start(tiny *self) {
    *self = (tiny){
        .nodes = {{.op = CUBESUM_OPENVM_MAIN}, {.op = CUBESUM_OPENVM_CONSTANT}, {.op = CUBESUM_OPENVM_MUL}},
        .interaction = {sizeof self->interaction, &self->first_node, 1, 1, 7},
        .air = {sizeof self->air, .common_width = 1, .nodes = self->nodes, .node_count = 3,
                .interactions = &self->interaction, .interaction_count = 1},
        .config = {sizeof self->config, 4, 1, 0, &self->air, 1},
        .cells = {3, 4, 5, 6},
        .source = {sizeof self->source, .columns = 1, .data = self->cells}};
    self->traces[0] = self->traces[1] =
        (cubesum_openvm_trace){sizeof *self->traces, 0, 4, &self->source, .source_count = 1};
    return self;
}

static cubesum_status tiny_prove(const tiny *self, size_t trace_count) {
    cubesum_openvm_key *key;
    cubesum_openvm_proof *proof = NULL;
    cubesum_status status = cubesum_openvm_key_create(&key, &self->config, &test_error);
    team_limit(shared_team(1), SIZE_MAX);
    if (status == CUBESUM_OK)
        status = cubesum_openvm_prove(shared_team(1)->members->context, &proof, key, self->traces,
                                      trace_count, &self->sponge, &test_error);
    cubesum_openvm_proof_destroy(proof);
    cubesum_openvm_key_destroy(key);
    return status;
}

#define EXPECT_REFUSED(change, status, phrase)                                                               \
    do {                                                                                                     \
        tiny self;                                                                                           \
        tiny_start(&self)->change;                                                                           \
        EXPECT_ERROR(tiny_prove(&self, 1), status, phrase);                                                  \
    } while (0)

static void a_bus_is_reported_with_the_counts_of_one_copy(void **state) {
    (void)state;
    tiny plain;
    EXPECT_OK(tiny_prove(tiny_start(&plain), 1));
    EXPECT_REFUSED(
        nodes[1].a = 2, CUBESUM_REJECTED,
        "bus \"7\" is not balanced: the counts of (3) add up to 2, not 0; table \"air0\", row 0, lookup 0");
}

static void a_bad_key_is_refused_with_its_cause(void **state) {
    (void)state;
    EXPECT_REFUSED(config.air_count = 0, CUBESUM_INVALID, "from 1 to 4096 AIRs");
    EXPECT_REFUSED(config.l_skip = 7, CUBESUM_INVALID, "l_skip");
    EXPECT_REFUSED(config.logup_pow_bits = 31, CUBESUM_INVALID, "logup_pow_bits");
    EXPECT_REFUSED(config.max_constraint_degree = 33, CUBESUM_INVALID, "from 1 to 32, not 33");
    EXPECT_REFUSED(air.common_width = 0, CUBESUM_INVALID, "AIR 0: it has no main column");
    EXPECT_REFUSED(air.common_width = SIZE_MAX, CUBESUM_INVALID, "at most 1048576 columns");
    EXPECT_REFUSED(air.cached_count = 1, CUBESUM_INVALID, "cached_widths is NULL");
    EXPECT_REFUSED(air.interaction_count = 0, CUBESUM_INVALID, "neither a constraint nor an interaction");
    EXPECT_REFUSED(air.constraint_count = 1, CUBESUM_INVALID, "constraints is NULL");
    EXPECT_REFUSED(nodes[0].a = 1, CUBESUM_INVALID, "node 0: it reads column 1 of a part that has 1");
    EXPECT_REFUSED(nodes[0].b = 1, CUBESUM_INVALID, "main part 1, and the AIR has 1");
    EXPECT_REFUSED(nodes[0].offset = 1, CUBESUM_INVALID, "need_rot is false");
    EXPECT_REFUSED(nodes[0].op = CUBESUM_OPENVM_PREPROCESSED, CUBESUM_INVALID, "of a part that has 0");
    EXPECT_REFUSED(nodes[0].op = CUBESUM_OPENVM_PUBLIC, CUBESUM_INVALID, "public value 0, and the AIR has 0");
    EXPECT_REFUSED(nodes[1].a = P, CUBESUM_INVALID, "node 1: ");
    EXPECT_REFUSED(nodes[2].b = 2, CUBESUM_INVALID, "node 2, which is not an earlier one");
    EXPECT_REFUSED(interaction.count = 3, CUBESUM_INVALID, "interaction 0: it refers to node 3");
    EXPECT_REFUSED(interaction.count = 2, CUBESUM_INVALID, "degree 2, and max_constraint_degree is 1");
    EXPECT_REFUSED(interaction.message_length = 0, CUBESUM_INVALID, "its message has 0 values");
}

static void a_bad_trace_is_refused_with_its_cause(void **state) {
    (void)state;
    tiny plain;
    EXPECT_ERROR(tiny_prove(tiny_start(&plain), 0), CUBESUM_INVALID, "needs a trace");
    EXPECT_ERROR(tiny_prove(&plain, 2), CUBESUM_INVALID, "the trace of AIR 0: there are two");
    EXPECT_REFUSED(traces->air_id = 1, CUBESUM_INVALID, "the key has only 1 AIRs");
    EXPECT_REFUSED(traces->height = 3, CUBESUM_INVALID, "no power of two");
    EXPECT_REFUSED(traces->height = 0, CUBESUM_INVALID, "the trace of AIR 0");
    EXPECT_REFUSED(traces->public_count = 1, CUBESUM_INVALID, "1 public values, and its AIR 0");
    EXPECT_REFUSED(source.columns = 2, CUBESUM_INVALID, "2 columns, and its AIR 1");
    EXPECT_REFUSED(source.type = CUBESUM_EXT, CUBESUM_INVALID, "not of base values");
    EXPECT_REFUSED(source.data = NULL, CUBESUM_INVALID, "data is NULL");
    EXPECT_REFUSED(cells[2] = P, CUBESUM_INVALID, "not below p");
    EXPECT_REFUSED(sponge.pending = 8, CUBESUM_INVALID, "8 inputs pending");
}

static cubesum_status prove_from_own_sponge(cubesum_context *context, void *argument, cubesum_error *error) {
    openvm_sample own = *(const openvm_sample *)argument;
    own.sponge.words[15] = (uint64_t)rank_of(context);
    return openvm_sample_prove(context, &own, error);
}

static void the_ranks_must_have_one_sponge(void **state) {
    (void)state;
    openvm_sample *sample = openvm_sample_create(4, 3, 5);
    EXPECT_ERROR(team_run(shared_team(2), prove_from_own_sponge, sample), CUBESUM_INVALID, "rank");
    openvm_sample_destroy(sample);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_tables_with_every_skip),
        cmocka_unit_test(tall_tables_join_the_pile_in_turn),
        cmocka_unit_test(brief_sample),
        cmocka_unit_test(a_large_stack_is_the_same_on_any_machine),
        cmocka_unit_test(the_leaves_are_never_whole_and_a_limit_is_kept),
        cmocka_unit_test(the_traces_are_not_written),
        cmocka_unit_test(a_false_cell_is_reported_at_its_row),
        cmocka_unit_test(a_bus_is_reported_with_the_counts_of_one_copy),
        cmocka_unit_test(a_bad_key_is_refused_with_its_cause),
        cmocka_unit_test(a_bad_trace_is_refused_with_its_cause),
        cmocka_unit_test(the_ranks_must_have_one_sponge),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
