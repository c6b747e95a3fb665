/* Evaluating, folding, combining, eq and inverting, against their definitions. */
#include "tests/support/matrix.h"
#include "tests/support/sink.h"
#include "tests/support/team.h"

#include <stdlib.h>

enum { MATRICES = 3, MOST_COLUMNS = 5 };

typedef struct sample {
    cubesum_field field;
    cubesum_order order;
    matrix tables[MATRICES];
    cubesum_value point[CUBESUM_MAX_VARIABLES], weights[MOST_COLUMNS];
    size_t challenge_count; /* of the point's coordinates */
    sink_layout layout;
    /* All but the folds are of the first table. */
    cubesum_value values[MOST_COLUMNS], *eq, *combined, *folded[MATRICES];
} sample;

static unsigned variables_for(uint64_t height) {
    unsigned variables = 0;
    while (power_of_two(variables) < height)
        variables++;
    return variables;
}

static unsigned bound_of(const sample *self, const matrix *table) {
    return min_u32((unsigned)self->challenge_count, variables_for(table->height));
}

static cubesum_value eq_of(cubesum_field field, const cubesum_value *point, unsigned variables,
                           uint64_t row) {
    cubesum_value product = naive_integer(1);
    for (unsigned bit = 0; bit < variables; bit++)
        product = naive_mul(field, product,
                            row >> bit & 1 ? point[bit] : naive_sub(field, naive_integer(1), point[bit]));
    return product;
}

/* Its columns stay as far apart as the padded ones. */
static cubesum_value *fold_by_hand(const sample *self, const matrix *table) {
    uint64_t padded = power_of_two(variables_for(table->height));
    cubesum_value *all = zeroed(padded * table->layout.columns, sizeof *all);
    for (size_t index = 0; index < table->layout.columns; index++) {
        cubesum_value *rows =
            memcpy(all + index * padded, matrix_at(table, index, 0), table->height * sizeof *all);
        for (uint64_t round = 0, half = padded / 2; round < bound_of(self, table); round++, half /= 2)
            for (uint64_t i = 0; i < half; i++)
                rows[i] = self->order == CUBESUM_LOW
                              ? naive_line(self->field, rows[2 * i], rows[2 * i + 1], self->point[round])
                              : naive_line(self->field, rows[i], rows[half + i], self->point[round]);
    }
    return all;
}

static void solve(sample *self) {
    const matrix *first = self->tables;
    cubesum_field field = self->field;
    unsigned variables = variables_for(first->height);
    self->eq = zeroed(power_of_two(variables), sizeof *self->eq);
    self->combined = zeroed(first->height, sizeof *self->combined);
    for (uint64_t row = 0; row < power_of_two(variables); row++) {
        self->eq[row] = eq_of(field, self->point, variables, row);
        for (size_t i = 0; row < first->height && i < first->layout.columns; i++) {
            cubesum_value cell = *matrix_at(first, i, row);
            self->values[i] = naive_add(field, self->values[i], naive_mul(field, cell, self->eq[row]));
            self->combined[row] =
                naive_add(field, self->combined[row], naive_mul(field, cell, self->weights[i]));
        }
    }
    for (size_t i = 0; i < MATRICES; i++)
        self->folded[i] = fold_by_hand(self, &self->tables[i]);
}

static cubesum_status check_first_table(cubesum_context *context, const sample *self,
                                        const cubesum_matrix *table, cubesum_error *error) {
    cubesum_value values[MOST_COLUMNS] = {0};
    CUBESUM_TRY(cubesum_evaluate(context, values, table, self->point, error));
    if (memcmp(values, self->values, sizeof values) != 0)
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "the evaluations differ");
    cubesum_rows rows;
    CUBESUM_TRY(cubesum_context_rows(context, &rows, self->order, table->height, error));
    sink out = sink_open(self->layout, self->field, CUBESUM_EXT, 1, rows.count);
    cubesum_status status = cubesum_combine_columns(context, &out.target, table, self->weights, error);
    CUBESUM_TRY(sink_close(&out, status, self->combined, 0, rows, error));
    unsigned variables = variables_for(table->height);
    CUBESUM_TRY(cubesum_context_rows(context, &rows, self->order, power_of_two(variables), error));
    out = sink_open(self->layout, self->field, CUBESUM_EXT, 1, rows.count);
    status = cubesum_eq_table(context, &out.target, self->field, self->order, self->point, variables, error);
    return sink_close(&out, status, self->eq, 0, rows, error);
}

static cubesum_status check_folds(cubesum_context *context, const sample *self, const cubesum_matrix *tables,
                                  cubesum_error *error) {
    sink sinks[MATRICES];
    cubesum_target targets[MATRICES];
    cubesum_rows rows[MATRICES];
    for (size_t i = 0; i < MATRICES; i++) {
        (void)cubesum_folded_rows(context, &rows[i], self->order, tables[i].height, 0,
                                  (unsigned)self->challenge_count, NULL);
        sinks[i] =
            sink_open(self->layout, self->field, CUBESUM_EXT, tables[i].sources->columns, rows[i].count);
        targets[i] = sinks[i].target;
    }
    cubesum_status status =
        cubesum_fold(context, targets, tables, MATRICES, self->point, self->challenge_count, error);
    for (size_t i = 0; i < MATRICES; i++)
        status = sink_close(&sinks[i], status, self->folded[i], power_of_two(variables_for(tables[i].height)),
                            rows[i], error);
    return status;
}

static cubesum_status run(cubesum_context *context, void *argument, cubesum_error *error) {
    const sample *self = argument;
    held_matrix held[MATRICES];
    cubesum_matrix tables[MATRICES];
    for (size_t i = 0; i < MATRICES; i++) {
        held[i] = matrix_hold(&self->tables[i], context, self->order);
        tables[i] = (cubesum_matrix){sizeof *tables,         self->field,     self->order,
                                     self->tables[i].height, &held[i].source, 1};
    }
    cubesum_status status =
        cubesum_comm_agree(context->comm, check_folds(context, self, tables, error), error);
    if (status == CUBESUM_OK)
        status = check_first_table(context, self, tables, error);
    for (size_t i = 0; i < MATRICES; i++)
        matrix_release(&held[i]);
    return status;
}

static sample *sample_create(unsigned number, uint64_t height, bool is_uniform) {
    sample *self = zeroed(1, sizeof *self);
    *self = (sample){(cubesum_field)(1 + number % 3), (cubesum_order)(number % 2),
                     .challenge_count = random_below(variables_for(height) + 2)};
    for (size_t i = 0; i < MATRICES; i++)
        self->tables[i] =
            matrix_create(self->field, i ? 1 + random_below(height) : height, 1 + random_below(MOST_COLUMNS),
                          (cubesum_type)random_below(is_uniform ? 1 : 2));
    if (is_uniform)
        self->tables->layout.origin = CUBESUM_CALLBACK;
    for (size_t i = 0; i < COUNT_OF(self->point); i++)
        self->point[i] =
            random_below(8) ? random_value(self->field, CUBESUM_EXT) : naive_integer(random_below(2));
    draw_generic_values(self->field, self->weights, MOST_COLUMNS);
    solve(self);
    return self;
}

static void sample_destroy(sample *self) {
    for (size_t i = 0; i < MATRICES; i++) {
        free(self->tables[i].values);
        free(self->folded[i]);
    }
    free(self->eq);
    free(self->combined);
    free(self);
}

static void check(sample *self, const char *rank_counts) {
    for (; *rank_counts; rank_counts++) {
        self->layout = random_sink_layout(self->field);
        team_tune(shared_team(*rank_counts - '0'), random_tuning());
        EXPECT_OK(team_run(shared_team(*rank_counts - '0'), run, self));
    }
    sample_destroy(self);
}

static void every_height_to_65(void **state) {
    (void)state;
    for (unsigned i = 0; i < 65; i++)
        check(sample_create(i, 1 + i, false), "11");
}

static void across_ranks(void **state) {
    (void)state;
    for (unsigned i = 0; i < 18; i++)
        check(sample_create(i, 257 + random_below(2500), false), i / 6 % 2 ? "1238" : "1146");
}

/* A GPU has a kernel for base columns that are dense, aligned and in one form, as the copies of a callback's
 * are. */
static void uniform_columns(void **state) {
    (void)state;
    for (unsigned i = 0; i < 24; i++) {
        check(sample_create(i, 1 + i + (i % 5 ? 0 : 600), true), "1");
    }
}

static void what_is_refused(void **state) {
    (void)state;
    sample *self = sample_create(0, 300, false);
    self->challenge_count = 2;
    self->point[1].coefficients[0] = UINT64_MAX;
    EXPECT_ERROR(team_run(shared_team(2), run, self), CUBESUM_INVALID, "challenges");
    self->point[1] = naive_integer(3);
    matrix_at(&self->tables[0], 0, 299)->coefficients[0] = cubesum_field_describe(self->field)->modulus;
    EXPECT_ERROR(team_run(shared_team(2), run, self), CUBESUM_INVALID, "not below p");
    cubesum_context *context = shared_team(1)->members->context;
    cubesum_matrix mixed[] = {{sizeof *mixed, CUBESUM_BABYBEAR, .height = 1},
                              {sizeof *mixed, CUBESUM_KOALABEAR, .height = 1}};
    EXPECT_ERROR(cubesum_fold(context, NULL, mixed, 2, NULL, 0, &test_error), CUBESUM_INVALID,
                 "matrix 1 has another field");
    EXPECT_ERROR(cubesum_eq_table(context, NULL, self->field, self->order, self->point, 64, &test_error),
                 CUBESUM_INVALID, "at most 40");
    sample_destroy(self);
}

/* Zeros stay, and the first is named. */
static void check_inverses(cubesum_field field, cubesum_type type, uint64_t rows, bool has_zeros) {
    cubesum_context *context = shared_team(1)->members->context;
    matrix table = matrix_create(field, rows, 1 + random_below(3), type);
    size_t columns = table.layout.columns;
    cubesum_value *inverses = zeroed(rows * columns, sizeof *inverses);
    char place[96] = "";
    for (uint64_t cell = rows * columns; cell-- > 0;) {
        cubesum_value *value = matrix_at(&table, cell % columns, cell / columns);
        if (has_zeros && random_below(50) == 0)
            *value = naive_integer(0);
        else if (!has_zeros && value->coefficients[0] == 0)
            value->coefficients[0] = 1;
        if (cubesum_value_invert(field, &inverses[value - table.values], value, NULL) != CUBESUM_OK)
            snprintf(place, sizeof place, "row %zu, column %zu: 0 has no inverse", (size_t)(cell / columns),
                     (size_t)(cell % columns));
    }
    held_matrix held = matrix_hold(&table, context, CUBESUM_LOW);
    sink out = sink_open(random_sink_layout(field), field, type, columns, rows);
    EXPECT_ERROR(cubesum_invert(context, &out.target, field, &held.source, rows, &test_error),
                 *place ? CUBESUM_INVALID : CUBESUM_OK, place);
    EXPECT_OK(sink_close(&out, CUBESUM_OK, inverses, rows, all_rows(rows), &test_error));
    matrix_release(&held);
    free(inverses);
    free(table.values);
}

static void inverses(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * 66; i++)
        check_inverses((cubesum_field)(1 + i % 3), (cubesum_type)(i % 2), i / 2, i % 5 == 0);
    for (unsigned i = 0; i < 12; i++)
        check_inverses((cubesum_field)(1 + i % 3), (cubesum_type)(i % 2), 2000 + random_below(3000), i < 6);
}

static void inverses_in_place(void **state) {
    (void)state;
    uint32_t words[] = {1, 0, 0x78000000, 2};
    cubesum_source source = {sizeof source, .columns = 1, .data = words};
    cubesum_target target = {sizeof target, .data = words};
    cubesum_context *context = shared_team(1)->members->context;
    EXPECT_ERROR(cubesum_invert(context, &target, CUBESUM_BABYBEAR, &source, 4, &test_error), CUBESUM_INVALID,
                 "row 1, column 0");
    assert_memory_equal(words, ((uint32_t[]){1, 0, 0x78000000, 0x3c000001}), sizeof words);
    words[1] = 0x78000001;
    EXPECT_ERROR(cubesum_invert(context, &target, CUBESUM_BABYBEAR, &source, 4, &test_error), CUBESUM_INVALID,
                 "not below p");
}

/* For compute-sanitizer. */
static void brief_sample(void **state) {
    (void)state;
    for (unsigned i = 0; i < 3; i++) {
        check(sample_create(i, 301, i != 1), i == 1 ? "2" : "1");
        check_inverses((cubesum_field)(1 + i), (cubesum_type)(i % 2), 2100, true);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_height_to_65), cmocka_unit_test(across_ranks),
        cmocka_unit_test(uniform_columns),    cmocka_unit_test(what_is_refused),
        cmocka_unit_test(inverses),           cmocka_unit_test(inverses_in_place),
        cmocka_unit_test(brief_sample),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
