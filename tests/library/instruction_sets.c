/* The CPU's kernels in every instruction set that this processor has: whole sessions against the naive
 * prover, and single passes, also of shapes that no schedule picks, against their definition. */
#include "kernels/cpu/runtime/state.h"
#include "kernels/hash/poseidon2/poseidon2.h"
#include "sample_pass.h"
#include "tests/support/constraints.h"

#include <stdlib.h>

static team *teams[2];

static backend *backend_using(team *ranks, instruction_set set) {
    for (int rank = 0; rank < ranks->ranks; rank++)
        cpu_backend_of(ranks->members[rank].context->host)->instructions = set;
    return ranks->members[0].context->host;
}

static void check_sessions(scenario *self) {
    scenario_solve(self);
    for (instruction_set set = 0; set <= instruction_set_best(); set++) {
        for (size_t i = 0; i < 2 * COUNT_OF(teams); i++) {
            backend_using(teams[i / 2], set);
            team_tune(teams[i / 2], (tuning){.rounds_per_pass = i % 2, .avoids_host_tail = random_below(2)});
            scenario_check(self, teams[i / 2]);
        }
    }
    scenario_destroy(self);
}

static void ragged_products(void **state) {
    (void)state;
    static const char *const tables[] = {"b", "e", "bb", "eb", "ee", "bbb", "ebb", "bee", "bbbb", "eeee"};
    FOR_EACH_FIELD(field) {
        for (size_t i = 0; i < 2 * COUNT_OF(tables); i++) {
            scenario *self = scenario_create(field, (cubesum_order)random_below(2));
            scenario_table *table = scenario_add_table(self, 1 + random_below(1100), 0, tables[i / 2]);
            scenario_add_claim(self, table, table->column_count, i % 2);
            check_sessions(self);
        }
    }
}

/* In one call: a table of many tiles, one whose program needs scratch, and one with less than a strip. */
static void programs_of_unlike_tables(void **state) {
    (void)state;
    for (unsigned skip = 0; skip < 6; skip++) {
        scenario *self = scenario_create((cubesum_field)(1 + skip % 3), (cubesum_order)(skip % 2));
        self->skip = skip;
        scenario_add_zerocheck(self, scenario_add_table(self, 3000, 0, skip % 4 ? "bb" : "be"), 3, 1, 3);
        scenario_add_many_live_values(self, scenario_add_table(self, 100, 0, "bb"), true);
        scenario_add_next_row_claim(self, scenario_add_table(self, 3u << skip, 0, "be"));
        check_sessions(self);
    }
}

/* Tall enough for every sum to be trimmed many times, and for one rank to use all its threads. */
static void largest_words(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        for (cubesum_form form = CUBESUM_CANONICAL; form <= internal_form(field); form++) {
            scenario *self = scenario_create(field, (cubesum_order)random_below(2));
            scenario_table *table = scenario_add_table(self, 1 << 13, 0, "eeb");
            for (scenario_column *filled = table->columns; filled < table->columns + 3; filled++) {
                filled->form = form;
                filled->values[0] = largest_stored(field, filled->type, form);
                for (uint64_t row = 1; row < table->height; row++)
                    filled->values[row] = filled->values[0];
            }
            scenario_add_claim(self, table, 2, false);
            scenario_add_claim(self, table, 2, true);
            check_sessions(self);
        }
    }
}

static void sample_run(sample *self, instruction_set set) {
    backend *cpu = backend_using(teams[0], set);
    memset(self->sums, 0, sizeof self->sums);
    if (self->pass.out)
        memset(self->pass.out, 0xff, PASS_COLUMNS * self->pass.out_pitch * sizeof(element));
    self->saw_bad_word = 0;
    cpu->ops->kernels[self->field]->run_passes(cpu, &self->pass, 1);
}

static void check_pass(sample *self) {
    const field_ops *field = fields[self->field];
    const table_pass *pass = &self->pass;
    cubesum_value sums[PASS_CLAIMS][MAX_PRODUCT_POINTS] = {{{{0}}}};
    for (size_t i = 0; i < pass->claim_count; i++)
        for (unsigned point = 0; point < grid_points(self->claims[i].code.degree, pass->look.bits); point++)
            sums[i][point] = sum_at_point(self, &self->claims[i], point);
    for (instruction_set set = 0; set <= instruction_set_best(); set++) {
        sample_run(self, set);
        assert_false(self->saw_bad_word);
        for (uint64_t i = 0; pass->out && i < PASS_COLUMNS * pass->out_pitch; i++)
            assert_true(element_equal(
                pass->out[i], field->from_value(&self->folded[i / pass->out_pitch][i % pass->out_pitch])));
        for (unsigned i = 0; i < PASS_CLAIMS; i++)
            for (unsigned point = 0; point < MAX_PRODUCT_POINTS; point++)
                assert_true(element_equal(field->from_limb_sums(self->sums[i][point]),
                                          field->from_value(&sums[i][point])));
    }
}

/* In a column that the pass must read: at the last row or any other, p itself or all ones. */
static void check_bad_word(sample *self) {
    const cubesum_field_info *info = cubesum_field_describe(self->field);
    const column *source =
        &self->columns[self->pass.out ? random_below(PASS_COLUMNS) : self->claims[0].code.factors[0]];
    uint64_t rows = self->pass.fold.rows, row = random_below(4) ? random_below(rows) : rows - 1;
    uint64_t bad = random_below(2) ? info->modulus : UINT64_MAX;
    char *word = (char *)source->data + row * source->stride +
                 random_below(source->is_ext ? info->degree : 1) * info->word_bytes;
    memcpy(word, &bad, info->word_bytes);
    for (instruction_set set = 0; set <= instruction_set_best(); set++) {
        sample_run(self, set);
        assert_true(self->saw_bad_word);
    }
}

static void single_passes(void **state) {
    (void)state;
    for (unsigned i = 0; i < 900; i++) {
        sample *self =
            sample_create((cubesum_field)(1 + i % 3), i / 3 % (MAX_FOLD_BITS + 1), random_below(2));
        check_pass(self);
        if (self->pass.out || self->pass.claim_count > 0)
            check_bad_word(self);
        sample_destroy(self);
    }
}

typedef void permutation(uint64_t *canonical_state);
permutation EACH_FIELD(poseidon2_permute_avx2);

/* The known answers check the permutation that this processor picks. */
static void poseidon2_needs_no_vectors(void **state) {
    (void)state;
    static const poseidon2 *const permutations[] = BY_FIELD(poseidon2);
    FOR_EACH_FIELD(field) {
        for (unsigned i = 0; i < 100; i++) {
            uint64_t picked[POSEIDON2_MAX_WIDTH], portable[POSEIDON2_MAX_WIDTH], narrow[POSEIDON2_MAX_WIDTH];
            for (unsigned word = 0; word < POSEIDON2_MAX_WIDTH; word++)
                picked[word] = portable[word] = narrow[word] = random_base(field);
            permutations[field]->permute(picked);
            permutations[field]->permute_portably(portable);
            assert_memory_equal(picked, portable, sizeof picked);
#ifdef __x86_64__
            if (instruction_set_best() == SET_AVX512) {
                ((permutation *[])BY_FIELD(poseidon2_permute_avx2))[field](narrow);
                assert_memory_equal(narrow, portable, sizeof narrow);
            }
#endif
        }
    }
}

static void the_environment_limits_the_set(void **state) {
    (void)state;
    for (instruction_set limit = 0; limit < INSTRUCTION_SET_COUNT; limit++) {
        setenv("CUBESUM_CPU", instruction_set_names[limit], 1);
        cubesum_context *context = test_context((cubesum_context_options){0});
        assert_int_equal(cpu_backend_of(context->host)->instructions, min_u32(limit, instruction_set_best()));
        cubesum_context_destroy(context);
    }
    cubesum_context *context;
    setenv("CUBESUM_CPU", "sse", 1);
    EXPECT_ERROR(cubesum_context_create(&context, NULL, &test_error), CUBESUM_INVALID,
                 "CUBESUM_CPU is 'sse'");
    unsetenv("CUBESUM_CPU");
}

static void spare_blocks_are_reused_or_freed(void **state) {
    (void)state;
    block_pool pool = {0};
    void *small = block_pool_take(&pool, 100), *large = block_pool_take(&pool, 3 << 20);
    block_pool_give(large);
    block_pool_give(small);
    assert_ptr_equal(block_pool_take(&pool, 3 << 20), large);
    block_pool_give(large);
    assert_null(block_pool_take(&pool, SIZE_MAX));
    assert_null(pool.blocks);
}

/* A page that the pool has given back reads as zero. */
static void phases_share_pages_within_the_peak(void **state) {
    (void)state;
    const size_t mebibyte = 1 << 20;
    block_pool pool = {0};
    char *first = memset(block_pool_take(&pool, 32 * mebibyte), 1, 32 * mebibyte);
    block_pool_give(first);
    assert_ptr_equal(block_pool_take(&pool, 8 * mebibyte), first);
    assert_int_equal(first[31 * mebibyte], 1);
    char *second = block_pool_take(&pool, 16 * mebibyte);
    assert_int_equal(first[15 * mebibyte], 1);
    assert_int_equal(first[19 * mebibyte], 0);
    block_pool_give(first);
    block_pool_give(second);
    block_pool_free_spares(&pool);
    assert_null(pool.blocks);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    for (instruction_set set = 0; set < INSTRUCTION_SET_COUNT; set++)
        printf("%s: %s\n", instruction_set_names[set],
               set <= instruction_set_best() ? "runs" : "not on this processor");
    teams[0] = team_create(1);
    teams[1] = team_create(3);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ragged_products),
        cmocka_unit_test(programs_of_unlike_tables),
        cmocka_unit_test(largest_words),
        cmocka_unit_test(single_passes),
        cmocka_unit_test(poseidon2_needs_no_vectors),
        cmocka_unit_test(the_environment_limits_the_set),
        cmocka_unit_test(spare_blocks_are_reused_or_freed),
        cmocka_unit_test(phases_share_pages_within_the_peak),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        team_destroy(teams[i]);
    return failures;
}
