/* Reading a session's tables between its rounds, which must not change them. */
#include "tests/support/constraints.h"

static scenario *scenario_of_case(unsigned number, unsigned skip) {
    scenario *self = scenario_create((cubesum_field)(1 + number % 3), (cubesum_order)(number % 2));
    self->alignment = skip ? CUBESUM_START_TOGETHER : (cubesum_alignment)random_below(2);
    self->skip = skip;
    self->reads_folded = true;
    return self;
}

static void products_as_in_whir(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        scenario *self = scenario_of_case(i, 0);
        scenario_table *table = scenario_add_table(self, 1 + random_below(2500), i == 7,
                                                   (const char *[]){"ee", "bb", "be"}[i / 4]);
        scenario_add_claim(self, table, 2, false);
        scenario_add_table(self, 1 + random_below(9), 0, "b");
        scenario_check_on_teams(self, "11238", false);
    }
}

static void zerochecks_with_and_without_a_skip(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * (CUBESUM_MAX_SKIP + 1); i++) {
        scenario *self = scenario_of_case(i, i / 2);
        scenario_add_next_row_claim(self, scenario_add_table(self, 200 + random_below(1200), 0, "b"));
        scenario_add_zerocheck(self, scenario_add_table(self, 1 + random_below(20), 0, "be"), 2, 0, 3);
        scenario_check_on_teams(self, "1124", false);
    }
}

static void streamed_tables(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        scenario *self = scenario_of_case(i, i < 4 ? 0 : 2);
        scenario_add_next_row_claim(self, scenario_add_table(self, 1500 + random_below(600), 0, "b"));
        scenario_solve(self);
        for (int ranks = 1; ranks <= 2; ranks++) {
            team_tune(shared_team(ranks), (tuning){.streamed_folds = 2 + i, .chunk_bytes = 1 << 13});
            scenario_check(self, shared_team(ranks));
        }
        scenario_destroy(self);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_as_in_whir),
        cmocka_unit_test(zerochecks_with_and_without_a_skip),
        cmocka_unit_test(streamed_tables),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
