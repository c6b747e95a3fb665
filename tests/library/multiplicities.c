/* Counting a table's uses, against a plain loop. */
#include "tests/support/matrix.h"
#include "tests/support/team.h"

#include <inttypes.h>
#include <stdlib.h>

enum { USES = 2, MOST_ENTRIES = 3000 };

/* The last use has columns that enable it. */
typedef struct census {
    cubesum_order order;
    matrix indices[USES], enabled;
    size_t entries;
    uint64_t counts[MAX_TEAM][MOST_ENTRIES];
} census;

static census *census_create(unsigned number, uint64_t tallest) {
    cubesum_field field = (cubesum_field)(1 + number % 3);
    census *self = zeroed(1, sizeof *self);
    self->order = (cubesum_order)(number % 2);
    self->entries = 1 + random_below(random_below(2) ? 5 : MOST_ENTRIES);
    for (matrix *use = self->indices; use < self->indices + USES; use++) {
        *use = matrix_create(field, 1 + random_below(tallest), 1 + random_below(4), CUBESUM_BASE);
        for (uint64_t i = 0; i < use->height * use->layout.columns; i++)
            use->values[i] = naive_integer(random_below(3) ? random_below(self->entries) : 0);
    }
    matrix *last = &self->indices[USES - 1];
    self->enabled = matrix_create(field, last->height, last->layout.columns, CUBESUM_BASE);
    for (uint64_t i = 0; i < last->height * last->layout.columns; i++) {
        if (random_below(3) == 0)
            self->enabled.values[i] = naive_integer(0);
        if (self->enabled.values[i].coefficients[0] == 0)
            last->values[i] = random_value(field, CUBESUM_BASE);
    }
    return self;
}

static void census_destroy(census *self) {
    for (size_t i = 0; i < USES; i++)
        free(self->indices[i].values);
    free(self->enabled.values);
    free(self);
}

static cubesum_status count(cubesum_context *context, void *argument, cubesum_error *error) {
    census *self = argument;
    held_matrix held[USES + 1] = {[USES] = matrix_hold(&self->enabled, context, self->order)};
    cubesum_uses uses[USES];
    for (size_t i = 0; i < USES; i++) {
        held[i] = matrix_hold(&self->indices[i], context, self->order);
        uses[i] = (cubesum_uses){sizeof *uses, self->indices[i].height, &held[i].source,
                                 i == USES - 1 ? &held[USES].source : NULL};
    }
    cubesum_count_config config = {sizeof config, self->enabled.field, self->order, uses, USES};
    cubesum_status status =
        cubesum_count_multiplicities(context, self->counts[rank_of(context)], self->entries, &config, error);
    for (size_t i = 0; i <= USES; i++)
        matrix_release(&held[i]);
    return status;
}

static void check_census(census *self, int ranks) {
    uint64_t expected[MOST_ENTRIES] = {0};
    for (size_t use = 0; use < USES; use++)
        for (uint64_t i = 0; i < self->indices[use].height * self->indices[use].layout.columns; i++)
            if (use < USES - 1 || self->enabled.values[i].coefficients[0] != 0)
                expected[self->indices[use].values[i].coefficients[0]]++;
    memset(self->counts, 0xff, sizeof self->counts);
    EXPECT_OK(team_run(shared_team(ranks), count, self));
    for (int rank = 0; rank < ranks; rank++)
        assert_memory_equal(self->counts[rank], expected, self->entries * sizeof *expected);
    census_destroy(self);
}

static void short_tables(void **state) {
    (void)state;
    for (unsigned i = 0; i < 48; i++)
        check_census(census_create(i, 2u << random_below(10)), 1 + (int)random_below(5));
}

static void tall_tables(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++)
        check_census(census_create(i, is_on_gpu() ? 500000 : 50000), 1 + (int)i / 3);
}

static void the_first_index_out_of_range_is_named(void **state) {
    (void)state;
    for (unsigned i = 0; i < 24; i++) {
        census *self = census_create(i, 300);
        matrix *spoilt = &self->indices[0];
        uint64_t row = random_below(spoilt->height), index = random_below(spoilt->layout.columns);
        *matrix_at(spoilt, index, row) = naive_integer(self->entries);
        *matrix_at(spoilt, spoilt->layout.columns - 1, spoilt->height - 1) = naive_integer(self->entries + 1);
        char phrase[100];
        snprintf(phrase, sizeof phrase, "use 0, row %" PRIu64 ", column %" PRIu64 ": the index is not below",
                 row, index);
        EXPECT_ERROR(team_run(shared_team(1 + (int)i % 5), count, self), CUBESUM_INVALID, phrase);
        census_destroy(self);
    }
}

static void bad_arguments(void **state) {
    (void)state;
    census *self = census_create(0, 300);
    team *pair = shared_team(2);
    self->enabled.values[0].coefficients[0] = cubesum_field_describe(self->enabled.field)->modulus;
    EXPECT_ERROR(team_run(pair, count, self), CUBESUM_INVALID, "not below p");
    self->indices[0].layout.type = CUBESUM_EXT;
    EXPECT_ERROR(team_run(pair, count, self), CUBESUM_INVALID,
                 "use 0: indices: the columns must be base ones");
    self->entries = 0;
    EXPECT_ERROR(team_run(pair, count, self), CUBESUM_INVALID, "from 1 to p entries");
    census_destroy(self);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_tables),
        cmocka_unit_test(tall_tables),
        cmocka_unit_test(the_first_index_out_of_range_is_named),
        cmocka_unit_test(bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
