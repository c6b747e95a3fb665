/* Sessions with a univariate skip, against the naive prover. */
#include "tests/support/constraints.h"

/* Consecutive cases go through every field in both orders. */
static scenario *scenario_of_case(unsigned number, unsigned skip) {
    scenario *self = scenario_create((cubesum_field)(1 + number % 3), (cubesum_order)(number % 2));
    self->skip = skip;
    return self;
}

static unsigned from_1_to(unsigned most) { return 1 + (unsigned)random_below(most); }

/* Tables that are shorter than the subgroup, as long, and longer. */
static void every_skip_and_short_heights(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12 * CUBESUM_MAX_SKIP; i++) {
        unsigned skip = 1 + i / 12, size = 1u << skip;
        scenario *self = scenario_of_case(i, skip);
        const unsigned heights[] = {1, from_1_to(size), size, size + 1, 2 * size, from_1_to(4 * size)};
        scenario_table *table =
            scenario_add_table(self, heights[(i + i / 6) % 6], !random_below(5), i % 5 ? "bb" : "eb");
        scenario_add_zerocheck(self, table, from_1_to(3), (unsigned)random_below(2),
                               from_1_to(skip < 5 ? 7 : 3));
        scenario_check_on_teams(self, "11", false);
    }
}

static void the_highest_degree(void **state) {
    (void)state;
    for (unsigned i = 0; i < 3; i++) {
        scenario *self = scenario_of_case(i, 2 * (i + 1));
        scenario_table *table = scenario_add_table(self, 70, 0, "b");
        scenario_claim *claim = scenario_start_claim(self, table, i % 2);
        claim_add_output(self, claim, formula_product(CUBESUM_MAX_DEGREE, 0, 1));
        scenario_finish_claim(self, table, claim);
        scenario_check_on_teams(self, "1", false);
    }
}

/* Sums, products and zerochecks share tables and launches with a table that has no claim. */
static void ragged_batches_of_any_claims(void **state) {
    (void)state;
    for (unsigned i = 0; i < 18; i++) {
        scenario *self = scenario_of_case(i, from_1_to(CUBESUM_MAX_SKIP));
        for (unsigned t = 0; t < MAX_SCENARIO_TABLES; t++) {
            scenario_table *table =
                scenario_add_table(self, from_1_to((const unsigned[]){600, 70, 4}[(i / 6 + t) % 3]), 0,
                                   random_below(3) ? "bb" : "be");
            for (uint64_t claims = random_below(MAX_SCENARIO_CLAIMS + 1); claims > 0; claims--) {
                if (random_below(2))
                    scenario_add_zerocheck(self, table, from_1_to(3), 1, from_1_to(4));
                else
                    scenario_add_claim(self, table, (unsigned)random_below(4), random_below(2));
            }
        }
        scenario_check_on_teams(self, "1136", false);
    }
}

/* In high order a skip's groups lie on one rank only in the tallest of these. */
static void next_rows_and_groups_across_ranks(void **state) {
    (void)state;
    static const unsigned cases[][2] = {{257, 1}, {512, 6}, {1000, 2}, {1100, 5}, {2500, 3}, {4100, 2}};
    for (unsigned i = 0; i < 2 * COUNT_OF(cases); i++) {
        scenario *self = scenario_of_case(i, cases[i / 2][1]);
        scenario_add_next_row_claim(self, scenario_add_table(self, cases[i / 2][0], 0, i % 3 ? "b" : "eb"));
        scenario_check_on_teams(self, "12345678", false);
    }
}

static void streamed_at_any_depth(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * CUBESUM_MAX_SKIP; i++) {
        scenario *self = scenario_of_case(i, 1 + i / 2);
        scenario_add_next_row_claim(self,
                                    scenario_add_table(self, 600 + random_below(1500), 0, i % 5 ? "b" : "e"));
        scenario_solve(self);
        for (int ranks = 1; ranks <= 4; ranks++) {
            team_tune(shared_team(ranks), (tuning){.streamed_folds = from_1_to(6),
                                                   .chunk_bytes = (size_t)1 << (9 + random_below(9))});
            scenario_check(self, shared_team(ranks));
        }
        scenario_destroy(self);
    }
}

/* A prover that finds the weights by dividing would fail here. */
static void a_challenge_in_the_subgroup(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        scenario *self = scenario_of_case(i, 3);
        scenario_add_zerocheck(self, scenario_add_table(self, 27, 0, "bb"), 2, 0, 3);
        self->challenges[0] =
            i < 8 ? naive_pow(self->field, naive_generator(self->field, 3), i) : naive_integer(0);
        scenario_check_on_teams(self, "1", false);
    }
}

/* At degree 1 the skip sums nothing; and a table that ends with the skip has no later pass. */
static void a_false_row_is_found(void **state) {
    (void)state;
    for (unsigned i = 0; i < 36; i++) {
        scenario *self = scenario_of_case(i, from_1_to(CUBESUM_MAX_SKIP));
        uint64_t height = i < 18 ? from_1_to(1u << self->skip) : from_1_to(700), row = random_below(height);
        scenario_table *table = scenario_add_table(self, height, 0, "b");
        scenario_claim *claim = scenario_start_claim(self, table, true);
        claim->is_zero = true;
        claim_require(self, table, claim, formula_product(1 + i / 6 % 3, 0, 1), false);
        scenario_finish_claim(self, table, claim);
        draw_generic_values(self->field, self->challenges, self->round_count);
        draw_generic_values(self->field, claim->eq, table->variables);
        draw_generic_values(self->field, claim->weights, claim->output_count);
        for (unsigned k = 0; k < table->column_count; k++)
            table->columns[k].values[row] = naive_integer(k + 5);
        for (int ranks = 1; ranks <= 3; ranks += 2) {
            team_tune(shared_team(ranks), random_tuning());
            EXPECT_ERROR(scenario_play(self, shared_team(ranks)), CUBESUM_REJECTED, "constraint 0 is");
        }
        scenario_destroy(self);
    }
}

static void what_is_refused(void **state) {
    (void)state;
    scenario *self = scenario_of_case(0, 2);
    scenario_add_claim(self, scenario_add_table(self, 9, 0, "b"), 2, false);
    self->alignment = CUBESUM_END_TOGETHER;
    EXPECT_ERROR(scenario_play(self, shared_team(2)), CUBESUM_INVALID, "start together");
    self->alignment = CUBESUM_START_TOGETHER;
    static const unsigned too_many[] = {CUBESUM_MAX_SKIP + 1, 31, 32, 63, 64};
    for (size_t i = 0; i < COUNT_OF(too_many); i++) {
        self->skip = too_many[i];
        EXPECT_ERROR(scenario_play(self, shared_team(2)), CUBESUM_INVALID, "at most 6");
    }
    scenario_destroy(self);
}

static void compiled_code(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        scenario *self = scenario_of_case(i, 2 + i);
        scenario_table *table =
            scenario_add_table(self, (33 << self->skip) + 257 + random_below(255), 0, i % 2 ? "bbb" : "beb");
        if (i == 0)
            scenario_add_many_live_values(self, table, true);
        else
            scenario_add_next_row_claim(self, table);
        scenario_check_on_teams(self, "13", true);
    }
}

/* For compute-sanitizer, under which a launch is slow. */
static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < CUBESUM_MAX_SKIP; i++) {
        scenario *self = scenario_of_case(i, 1 + i);
        self->reads_folded = i < 2;
        scenario_add_next_row_claim(self,
                                    scenario_add_table(self, i == 1 ? 600 : 100, 0, i % 3 ? "bb" : "be"));
        scenario_check_on_teams(self, i == 1 ? "2" : "1", false);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_skip_and_short_heights),
        cmocka_unit_test(the_highest_degree),
        cmocka_unit_test(ragged_batches_of_any_claims),
        cmocka_unit_test(next_rows_and_groups_across_ranks),
        cmocka_unit_test(streamed_at_any_depth),
        cmocka_unit_test(a_challenge_in_the_subgroup),
        cmocka_unit_test(a_false_row_is_found),
        cmocka_unit_test(what_is_refused),
        cmocka_unit_test(compiled_code),
        cmocka_unit_test(brief_sample),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
