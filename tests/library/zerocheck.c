/* Zerochecks on true traces, against the naive prover, which takes no shortcut for them. */
#include "tests/support/constraints.h"

enum { HIGHEST_DEGREE = 7 };

/* Consecutive cases go through every field in both orders. */
static scenario *scenario_of_case(uint64_t number) {
    scenario *self = scenario_create((cubesum_field)(1 + number % 3), (cubesum_order)(number % 2));
    self->alignment = (cubesum_alignment)random_below(2);
    return self;
}

static unsigned from_1_to(unsigned most) { return 1 + (unsigned)random_below(most); }

static const char *random_types(void) {
    static const char *const types[] = {"b", "bb", "bbbb", "be", "ebb"};
    return types[random_below(COUNT_OF(types))];
}

static void check_under_every_tuning(scenario *self) {
    scenario_solve(self);
    scenario_check_all_tunings(self, shared_team(1));
    scenario_destroy(self);
}

static void every_height_to_40(void **state) {
    (void)state;
    for (unsigned i = 0; i < 80; i++) {
        scenario *self = scenario_of_case(i);
        scenario_table *table =
            scenario_add_table(self, 1 + i / 2, random_below(4) ? 0 : from_1_to(2), random_types());
        scenario_add_zerocheck(self, table, from_1_to(4), (unsigned)random_below(3), from_1_to(4));
        check_under_every_tuning(self);
    }
}

static void every_degree(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6 * HIGHEST_DEGREE; i++) {
        unsigned degree = 1 + i / 6;
        scenario *self = scenario_of_case(i);
        scenario_table *table = scenario_add_table(self, 60 + random_below(90), 0, random_types());
        scenario_claim *claim = scenario_add_zerocheck(self, table, from_1_to(3), 0, degree);
        assert_int_equal(cubesum_program_describe(claim->program)->degree, degree);
        check_under_every_tuning(self);
    }
}

/* The constraint is false on a row of zeros, so it is the padding's term that keeps the summand zero there.
 */
static void constant_terms_on_padded_tables(void **state) {
    (void)state;
    static const unsigned heights[] = {1, 2, 3, 5, 64, 129, 255, 257};
    for (unsigned i = 0; i < 6 * COUNT_OF(heights); i++) {
        scenario *self = scenario_of_case(i);
        scenario_table *table = scenario_add_table(self, heights[i / 6], i / 6 < 5 ? from_1_to(3) : 0, "bb");
        scenario_claim *claim = scenario_start_claim(self, table, true);
        claim->is_zero = true;
        formula constant = formula_leaf(random_below(2) ? TERM_PUBLIC : TERM_NUMBER, 5);
        claim_require(self, table, claim,
                      formula_join(formula_product(from_1_to(3), 0, 2), TERM_ADD, constant), false);
        scenario_finish_claim(self, table, claim);
        scenario_check_on_teams(self, "113", false);
    }
}

/* A prover that derives a value from the running sum would divide by zero here. */
static void challenges_and_coordinates_of_0_and_1(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * 81; i++) {
        scenario *self = scenario_of_case(i);
        scenario_table *table = scenario_add_table(self, 5 + random_below(4), 0, "bb");
        scenario_claim *claim = scenario_add_zerocheck(self, table, 2, 0, from_1_to(3));
        bool is_low = self->order == CUBESUM_LOW;
        cubesum_value *chosen[] = {&self->challenges[0], &self->challenges[1], &claim->eq[1],
                                   &claim->eq[is_low ? 0 : 2]};
        for (unsigned k = 0, digits = i / 2; k < COUNT_OF(chosen); k++, digits /= 3)
            *chosen[k] = digits % 3 < 2 ? naive_integer(digits % 3) : random_value(self->field, CUBESUM_EXT);
        check_under_every_tuning(self);
    }
}

static void next_rows_cross_ranks(void **state) {
    (void)state;
    static const unsigned heights[] = {257, 320, 511, 512, 513, 1000, 2049};
    for (unsigned i = 0; i < 4 * COUNT_OF(heights); i++) {
        scenario *self = scenario_of_case(i);
        scenario_table *table = scenario_add_table(self, heights[i / 4], i / 4 < 4 && random_below(2), "beb");
        table->next = (cubesum_next)(i / 2 % 2);
        table->columns[i % 3].storage = IN_DEVICE_MEMORY;
        table->columns[i % 3].gap = 12;
        scenario_add_next_row_claim(self, table);
        scenario_check_on_teams(self, "12345678", false);
    }
}

/* Zerochecks share their table with sums, and their session with tables that have no claim. */
static void add_random_table(scenario *self, uint64_t tallest) {
    uint64_t height = 1 + random_below(tallest);
    scenario_table *table =
        scenario_add_table(self, height, height < 300 && !random_below(4), random_types());
    for (uint64_t claims = random_below(8) ? from_1_to(MAX_SCENARIO_CLAIMS) : 0; claims > 0; claims--) {
        if (random_below(3))
            scenario_add_zerocheck(self, table, from_1_to(5), (unsigned)random_below(4),
                                   from_1_to(HIGHEST_DEGREE));
        else
            scenario_add_claim(self, table, (unsigned)random_below(3), random_below(2));
    }
}

static void ragged_batches(void **state) {
    (void)state;
    for (unsigned i = 0; i < 24; i++) {
        scenario *self = scenario_of_case(i);
        for (unsigned t = 0; t < MAX_SCENARIO_TABLES; t++)
            add_random_table(self, (const uint64_t[]){700, 100, 4}[(i / 6 + t) % 3]);
        scenario_check_on_teams(self, i / 2 % 2 ? "1236" : "1348", false);
    }
}

static void hundreds_of_outputs(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        scenario *self = scenario_of_case(i);
        add_random_table(self, 600);
        scenario_table *wide =
            scenario_add_table(self, i < 2 ? 260 : from_1_to(60), 0, i % 4 ? "bbbbbbbb" : "bbbbbbbe");
        scenario_add_zerocheck(self, wide, MAX_OUTPUTS - (unsigned)random_below(100), 30, 3);
        scenario_add_zerocheck(self, scenario_add_table(self, from_1_to(4), 0, "bbe"), 150, 20, 5);
        scenario_check_on_teams(self, "1113", false);
    }
}

static void many_live_values(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        scenario *self = scenario_of_case(i);
        scenario_add_many_live_values(
            self, scenario_add_table(self, i < 2 ? 270 : from_1_to(60), 0, random_types()), i < 4);
        add_random_table(self, 100);
        scenario_check_on_teams(self, "113", false);
    }
}

static void compiled_code(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        scenario *self = scenario_of_case(i);
        scenario_table *table = scenario_add_table(self, i % 5 == 0 ? from_1_to(9) : 257 + random_below(255),
                                                   i % 5 == 0, i % 4 < 2 ? "bbb" : "beb");
        for (unsigned k = 0; k < STORAGE_COUNT; k++)
            table->columns[k].storage = (storage)((i + k) % STORAGE_COUNT);
        if (i == 0)
            scenario_add_zerocheck(self, table, 120, 20, 3);
        else if (i == 5)
            scenario_add_many_live_values(self, table, true);
        else if (i > 9)
            scenario_add_claim(self, table, 0, i % 2);
        else
            scenario_add_zerocheck(self, table, from_1_to(8), 3, 1 + i % HIGHEST_DEGREE);
        scenario_check_on_teams(self, "113", true);
    }
}

/* A little of everything, for compute-sanitizer, under which a launch is slow. */
static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        scenario *self = scenario_of_case(i);
        scenario_add_next_row_claim(self, scenario_add_table(self, 300, 0, "be"));
        scenario_add_zerocheck(self, scenario_add_table(self, 5, 1, "bb"), i < 2 ? 150 : 4, 5, 3);
        scenario_check_on_teams(self, "13", i >= 2);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_height_to_40),
        cmocka_unit_test(every_degree),
        cmocka_unit_test(constant_terms_on_padded_tables),
        cmocka_unit_test(challenges_and_coordinates_of_0_and_1),
        cmocka_unit_test(next_rows_cross_ranks),
        cmocka_unit_test(ragged_batches),
        cmocka_unit_test(hundreds_of_outputs),
        cmocka_unit_test(many_live_values),
        cmocka_unit_test(compiled_code),
        cmocka_unit_test(brief_sample),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
