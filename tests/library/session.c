/* Sessions against the naive prover. */
#include "tests/support/scenario.h"

#include <stdlib.h>

static const int rank_counts[] = {1, 2, 3, 4, 6, 8};
static team *teams[COUNT_OF(rank_counts)];

/* A third argument runs one case in so many, for compute-sanitizer, under which a launch is slow. */
static unsigned case_stride = 1;

static bool takes_case(void) { return random_below(case_stride) == 0; }

static cubesum_order random_order(void) { return (cubesum_order)random_below(2); }

static void check_on_one_rank(scenario *self) {
    scenario_solve(self);
    scenario_check_all_tunings(self, teams[0]);
    scenario_destroy(self);
}

/* Warps are partly filled, and a constant term must count once for each real row. */
static void every_height_to_65(void **state) {
    (void)state;
    for (uint64_t height = 1; height <= 65; height++) {
        for (cubesum_order order = CUBESUM_LOW; order <= CUBESUM_HIGH; order++) {
            if (!takes_case())
                continue;
            scenario *self = scenario_create((cubesum_field)(1 + (height + order) % 3), order);
            scenario_table *table = scenario_add_table(self, height, 0, "be");
            scenario_add_claim(self, table, height % 2 ? 2 : 0, false);
            scenario_add_claim(self, table, height % 2 ? 0 : 2, true);
            check_on_one_rank(self);
        }
    }
}

static void every_product_kernel(void **state) {
    (void)state;
    static const char *const tables[] = {"b",   "e",   "bb",   "eb",   "ee",   "bbb",  "ebb",
                                         "bee", "eee", "bbbb", "bebb", "eeee", "eebbe"};
    FOR_EACH_FIELD(field) {
        for (size_t i = 0; i < 2 * COUNT_OF(tables); i++) {
            if (!takes_case())
                continue;
            scenario *self = scenario_create(field, random_order());
            scenario_table *table = scenario_add_table(self, 130 + random_below(200), 0, tables[i / 2]);
            scenario_add_claim(self, table, table->column_count, i % 2);
            check_on_one_rank(self);
        }
    }
}

static void constant_tables(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        const cubesum_field_info *info = cubesum_field_describe(field);
        /* The last is the value whose Montgomery form is p - 1. */
        cubesum_value largest = value_of_words(field, info->modulus - 1, CUBESUM_BASE, CUBESUM_MONTGOMERY);
        uint64_t fills[] = {0, 1, info->modulus - 1, largest.coefficients[0]};
        for (size_t i = 0; i < COUNT_OF(fills); i++) {
            if (!takes_case())
                continue;
            scenario *self = scenario_create(field, random_order());
            scenario_table *table = scenario_add_table(self, 600, 0, "eeb");
            for (scenario_column *filled = table->columns; filled < table->columns + table->column_count;
                 filled++)
                for (uint64_t cell = 0; cell < table->height * info->degree; cell++)
                    filled->values[cell / info->degree].coefficients[cell % info->degree] =
                        filled->type == CUBESUM_EXT || cell % info->degree == 0 ? fills[i] : 0;
            scenario_add_claim(self, table, 2, false);
            scenario_add_claim(self, table, 0, true);
            check_on_one_rank(self);
        }
    }
}

static void challenges_and_coordinates_of_0_and_1(void **state) {
    (void)state;
    for (unsigned bits = 0; bits < 64; bits++) {
        if (!takes_case())
            continue;
        scenario *self = scenario_create((cubesum_field)(1 + bits % 3), random_order());
        scenario_table *table = scenario_add_table(self, 7, 0, "eb");
        scenario_claim *claim = scenario_add_claim(self, table, bits % 5 ? 2 : 0, true);
        for (unsigned i = 0; i < 3; i++) {
            claim->eq[i] = naive_integer(bits >> i & 1);
            self->challenges[i] = naive_integer(bits >> (i + 3) & 1);
        }
        check_on_one_rank(self);
    }
}

static void add_random_table(scenario *self, uint64_t tallest) {
    enum { WIDE = 20 };

    char types[WIDE + 1] = "";
    for (uint64_t i = random_below(8) ? random_below(5) : WIDE; i-- > 0;)
        types[i] = random_below(3) ? 'b' : 'e';
    uint64_t height = random_below(4) ? 1 + random_below(tallest) : (uint64_t)1 << random_below(10);
    scenario_table *table = scenario_add_table(self, height, random_below(6) ? 0 : 1 + (height < 300), types);
    for (uint64_t claims = random_below(MAX_SCENARIO_CLAIMS + 1); claims > 0; claims--)
        scenario_add_claim(self, table, types[0] && random_below(2) ? 1 + (unsigned)random_below(4) : 0,
                           random_below(2));
}

static void check_on_every_team(scenario *self) {
    scenario_solve(self);
    for (size_t i = 0; i < COUNT_OF(teams); i++) {
        team_tune(teams[i], random_tuning());
        scenario_check(self, teams[i]);
    }
    scenario_destroy(self);
}

static void ragged_batches_on_any_rank_count(void **state) {
    (void)state;
    for (unsigned i = 0; i < 60; i++) {
        if (!takes_case())
            continue;
        scenario *self = scenario_create((cubesum_field)(1 + i % 3), (cubesum_order)(i % 2));
        self->alignment = (cubesum_alignment)random_below(2);
        add_random_table(self, 1100);
        for (uint64_t more = random_below(MAX_SCENARIO_TABLES); more > 0; more--)
            add_random_table(self, random_below(2) ? 600 : 5);
        check_on_every_team(self);
    }
}

/* Tall enough for several local passes on each rank, and for a period of many runs. */
static void tall_tables_on_any_rank_count(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4; i++) {
        if (!takes_case())
            continue;
        scenario *self =
            scenario_create(i < 2 ? CUBESUM_KOALABEAR : CUBESUM_GOLDILOCKS, (cubesum_order)(i % 2));
        scenario_table *table = scenario_add_table(self, 17000 + random_below(15000), 0, i < 2 ? "bb" : "e");
        scenario_add_claim(self, table, i < 2 ? 2 : 0, true);
        check_on_every_team(self);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    if (argument_count > 3)
        case_stride = (unsigned)strtoul(arguments[3], NULL, 10);
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        teams[i] = team_create(rank_counts[i]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_height_to_65),
        cmocka_unit_test(every_product_kernel),
        cmocka_unit_test(constant_tables),
        cmocka_unit_test(challenges_and_coordinates_of_0_and_1),
        cmocka_unit_test(ragged_batches_on_any_rank_count),
        cmocka_unit_test(tall_tables_on_any_rank_count),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(teams); i++)
        team_destroy(teams[i]);
    return failures;
}
