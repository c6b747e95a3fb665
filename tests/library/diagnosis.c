/* What a zerocheck says of a false trace: the same on any rank count and under any tuning. */
#include "tests/support/constraints.h"
#include "tests/support/counters.h"

#include <inttypes.h>

static void expect_from_team(batch *self, int ranks, tuning forced, const char *message) {
    team_tune(shared_team(ranks), forced);
    EXPECT_ERROR(team_run(shared_team(ranks), batch_play, self), CUBESUM_REJECTED, message);
    assert_string_equal(test_error.message, message);
    for (int rank = 0; rank < ranks; rank++)
        assert_true(shared_team(ranks)->members[rank].error.shared);
}

static void expect_everywhere(batch *self, const char *message) {
    tuning all[MAX_TUNINGS];
    for (size_t i = 0, count = list_tunings(all); i < count; i++)
        expect_from_team(self, 1, all[i], message);
    for (int ranks = 2; ranks <= MAX_TEAM; ranks++)
        expect_from_team(self, ranks, random_tuning(), message);
}

/* These two make one cell wrong, so that the row fails, and give the diagnosis until the next call. */
static const char *spoil_step(counter *table, uint64_t row) {
    static char message[256];
    table->cells[B][row + 1] += 5;
    snprintf(message, sizeof message,
             "table \"%s\", row %" PRIu64
             ": constraint 1 is 5, not 0: is_transition * (b' - a - 11), where a = %" PRIu64 ", b' = %" PRIu64
             ", is_transition = 1",
             table->name, row, row, row + 16);
    return message;
}

static const char *spoil_square(counter *table, uint64_t row) {
    static char message[256];
    table->cells[C][row] += 7;
    snprintf(message, sizeof message,
             "table \"%s\", row %" PRIu64 ": constraint 2 is 7, not 0: c - a * a, where a = %" PRIu64
             ", c = %" PRIu64,
             table->name, row, row, row * row + 7);
    return message;
}

static void first_and_last_rows(void **state) {
    (void)state;
    static const unsigned heights[] = {1, 2, 3, 64, 257, 1024};
    for (unsigned i = 0; i < 6 * COUNT_OF(heights); i++) {
        uint64_t height = heights[i / 6];
        batch *self = batch_of_case(i);
        counter *table = batch_add_counter(self, "counter", height);
        EXPECT_OK(team_run(shared_team(3), batch_play, self));
        expect_everywhere(self, spoil_square(table, height - 1));
        if (height > 1)
            expect_everywhere(self, spoil_step(table, 0));
        batch_destroy(self);
    }
}

/* From the bottom up, so that each new failure must hide all those below it, on whichever rank they are. */
static void rows_at_rank_boundaries(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * (MAX_TEAM - 1); i++) {
        int ranks = 2 + (int)i / 2;
        batch *self = batch_of_case(i);
        counter *table = batch_add_counter(self, "counter", MOST_ROWS - random_below(500));
        unsigned boundaries = 0;
        for (int rank = ranks - 1; rank > 0; rank--) {
            cubesum_rows own;
            EXPECT_OK(cubesum_context_rows(shared_team(ranks)->members[rank].context, &own, self->order,
                                           table->height, &test_error));
            if (own.count == 0 || own.first == 0)
                continue;
            boundaries++;
            expect_from_team(self, ranks, random_tuning(), spoil_square(table, own.first));
            expect_from_team(self, ranks, random_tuning(), spoil_step(table, own.first - 1));
        }
        assert_int_not_equal(boundaries, 0);
        batch_destroy(self);
    }
}

static void the_lowest_row_and_then_the_lowest_constraint(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        batch *self = batch_of_case(i);
        counter *table = batch_add_counter(self, "counter", 1000);
        for (uint64_t row = 201; row < 999; row++)
            spoil_step(table, row);
        expect_everywhere(self, spoil_square(table, 200));
        expect_everywhere(self, spoil_step(table, 200));
        batch_destroy(self);
    }
}

static void one_false_table_of_a_batch(void **state) {
    (void)state;
    static const unsigned heights[][2] = {{700, 3}, {3, 700}, {1, 300}, {300, 1}};
    for (unsigned i = 0; i < 4 * COUNT_OF(heights); i++) {
        batch *self = batch_of_case(i);
        self->alignment = (cubesum_alignment)(i / 2 % 2);
        batch_add_counter(self, "true", heights[i / 4][0]);
        counter *table = batch_add_counter(self, "false", heights[i / 4][1]);
        expect_everywhere(self, spoil_square(table, table->height / 2));
        batch_destroy(self);
    }
}

static void a_wrong_public_on_a_table_without_a_name(void **state) {
    (void)state;
    batch *self = batch_of_case(0);
    batch_add_counter(self, NULL, 300);
    self->start = naive_integer(6);
    expect_everywhere(self, "table 0, row 0: constraint 0 is 4, not 0: is_first * (b - start), where b = 10, "
                            "is_first = 1, start = 6");
    batch_destroy(self);
}

/* The last row reads row 0, which another rank holds. */
static void a_step_that_is_false_only_where_it_wraps(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        batch *self = batch_of_case(i);
        batch_constrain(self, (const char *[]){"a + 1 - a'"}, 1);
        batch_add_counter(self, "counter", 1000);
        expect_everywhere(
            self,
            "table \"counter\", row 999: constraint 0 is 1000, not 0: a + 1 - a', where a = 999, a' = 0");
        batch_destroy(self);
    }
}

/* How the message about the last table starts, or false if that table is true. */
static bool find_first_failure(char *phrase, size_t room, const scenario *self) {
    const scenario_table *table = &self->tables[self->table_count - 1];
    const scenario_claim *claim = &table->claims[table->claim_count - 1];
    for (uint64_t row = 0; row < table->height; row++) {
        for (unsigned i = 0; i < claim->output_count; i++) {
            cubesum_value value = value_on_row(self, table, claim, &claim->outputs[i], row);
            if (memcmp(&value, &(cubesum_value){{0}}, sizeof value) == 0)
                continue;
            snprintf(phrase, room, "table %u, row %" PRIu64 ": constraint %u is %s%" PRIu64 ", ",
                     self->table_count - 1, row, i, is_base_value(value) ? "" : "[", value.coefficients[0]);
            return true;
        }
    }
    return false;
}

/* Programs of several pieces, on columns of any type and storage, behind true claims. */
static void a_wrong_cell_under_random_constraints(void **state) {
    (void)state;
    for (unsigned i = 0; i < 12; i++) {
        scenario *self = scenario_create((cubesum_field)(1 + i % 3), (cubesum_order)(i % 2));
        scenario_add_zerocheck(self, scenario_add_table(self, 40, 0, "b"), 2, 0, 2);
        scenario_table *table = scenario_add_table(self, i < 6 ? 300 : 1 + random_below(20), 0, "bbe");
        scenario_add_claim(self, table, 0, false);
        scenario_claim *claim = scenario_add_zerocheck(self, table, i < 4 ? 10 : 100, 5, 4);
        draw_generic_values(self->field, self->challenges, self->round_count);
        draw_generic_values(self->field, claim->eq, table->variables);
        draw_generic_values(self->field, claim->weights, claim->output_count);
        claim->has_weights = true;
        char phrase[128];
        do {
            cubesum_value *cell =
                &table->columns[random_below(table->column_count)].values[random_below(table->height)];
            *cell = naive_add(self->field, *cell, naive_integer(1));
        } while (!find_first_failure(phrase, sizeof phrase, self));
        cubesum_error alone = {0};
        for (int ranks = 1; ranks <= 5; ranks += 2) {
            team_tune(shared_team(ranks), random_tuning());
            EXPECT_ERROR(scenario_play(self, shared_team(ranks)), CUBESUM_REJECTED, phrase);
            if (ranks == 1)
                alone = test_error;
            assert_string_equal(test_error.message, alone.message);
        }
        scenario_destroy(self);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_and_last_rows),
        cmocka_unit_test(rows_at_rank_boundaries),
        cmocka_unit_test(the_lowest_row_and_then_the_lowest_constraint),
        cmocka_unit_test(one_false_table_of_a_batch),
        cmocka_unit_test(a_wrong_public_on_a_table_without_a_name),
        cmocka_unit_test(a_step_that_is_false_only_where_it_wraps),
        cmocka_unit_test(a_wrong_cell_under_random_constraints),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
