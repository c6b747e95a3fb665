/* The commitment by itself: evaluations that are worked out row by row are opened, with the same bytes on any
 * ranks, back end and instruction set, kept or streamed. */
#include "engine/statement/whir_levels.h"
#include "kernels/cpu/runtime/state.h"
#include "tests/support/matrix.h"
#include "tests/support/team.h"

#include <math.h>
#include <stdlib.h>

enum { MATRICES = 3, MOST_COLUMNS = 140 };

typedef struct claimed_matrix {
    matrix cells;
    cubesum_value point[CUBESUM_MAX_VARIABLES], evaluations[MOST_COLUMNS], next_evaluations[MOST_COLUMNS];
    size_t next_columns[MOST_COLUMNS];
} claimed_matrix;

typedef struct sample {
    cubesum_field field;
    cubesum_order order;
    cubesum_hash hash;
    unsigned slabs;
    claimed_matrix tables[MATRICES];
    cubesum_evaluation_claim claims[MATRICES];
    /* From one CPU rank. */
    uint8_t root[CUBESUM_DIGEST_BYTES];
    cubesum_opening *expected;
} sample;

/* Lagrange's polynomial of each vertex, at the challenge. */
static void weigh_vertices(cubesum_field field, cubesum_value *weights, unsigned skip,
                           cubesum_value challenge) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    cubesum_value generator = {{info->two_adic_generator}}, vertex = {{1}}, size = {{power_of_two(skip)}};
    for (unsigned bits = info->two_adicity; bits > skip; bits--)
        generator = naive_mul(field, generator, generator);
    EXPECT_OK(cubesum_value_invert(field, &generator, &generator, &test_error));
    for (uint64_t j = 0; j < power_of_two(skip); j++, vertex = naive_mul(field, vertex, generator)) {
        cubesum_value power;
        EXPECT_OK(cubesum_value_invert(field, &power, &size, &test_error));
        weights[j] = (cubesum_value){0};
        for (uint64_t i = 0; i < power_of_two(skip);
             i++, power = naive_mul(field, power, naive_mul(field, challenge, vertex)))
            weights[j] = naive_add(field, weights[j], power);
    }
}

/* Of each row. Free them with free. */
static cubesum_value *weigh_rows(const sample *self, const cubesum_evaluation_claim *claim,
                                 unsigned variables) {
    cubesum_value of_vertices[1 << CUBESUM_MAX_SKIP],
        *weights = zeroed(power_of_two(variables), sizeof *weights);
    unsigned first = self->order == CUBESUM_LOW ? 0 : variables - claim->skip;
    weigh_vertices(self->field, of_vertices, claim->skip, claim->skip_challenge);
    weights[0].coefficients[0] = 1;
    for (unsigned bit = 0; bit < variables; bit++) {
        bool is_skipped = bit >= first && bit < first + claim->skip;
        for (uint64_t row = 0, half = power_of_two(bit); row < half; row++) {
            weights[half + row] =
                is_skipped ? weights[row] : naive_mul(self->field, weights[row], claim->point[bit]);
            weights[row] =
                is_skipped ? weights[row] : naive_sub(self->field, weights[row], weights[half + row]);
        }
    }
    for (uint64_t row = 0; row < power_of_two(variables); row++)
        weights[row] =
            naive_mul(self->field, weights[row], of_vertices[(row >> first) % power_of_two(claim->skip)]);
    return weights;
}

static cubesum_value evaluate(const matrix *cells, size_t index, const cubesum_value *weights, uint64_t shift,
                              uint64_t after_last) {
    cubesum_value sum = {0};
    for (uint64_t row = 0; row < cells->height; row++) {
        cubesum_value cell = *matrix_at(cells, index, row + shift < cells->height ? row + shift : after_last);
        sum = naive_add(cells->field, sum, naive_mul(cells->field, weights[row], cell));
    }
    return sum;
}

static void make_claim(sample *self, size_t number) {
    claimed_matrix *table = &self->tables[number];
    cubesum_evaluation_claim *claim = &self->claims[number];
    uint64_t height = table->cells.height;
    *claim = (cubesum_evaluation_claim){sizeof *claim,
                                        table->evaluations,
                                        table->point,
                                        random_below(2) ? (unsigned)random_below(CUBESUM_MAX_SKIP + 1) : 0,
                                        random_value(self->field, CUBESUM_EXT),
                                        (cubesum_next)random_below(2),
                                        table->next_columns,
                                        .next_evaluations = table->next_evaluations};
    unsigned variables = (unsigned)max_u64(variables_of(height), claim->skip);
    for (unsigned bit = 0; bit < variables; bit++)
        table->point[bit] = random_value(self->field, random_below(8) ? CUBESUM_EXT : CUBESUM_BASE);
    cubesum_value *weights = weigh_rows(self, claim, variables);
    for (size_t i = 0; i < table->cells.layout.columns; i++) {
        table->evaluations[i] = evaluate(&table->cells, i, weights, 0, 0);
        if (random_below(3))
            continue;
        table->next_columns[claim->next_count] = i;
        table->next_evaluations[claim->next_count++] =
            evaluate(&table->cells, i, weights, 1, claim->next == CUBESUM_NEXT_WRAP ? 0 : height - 1);
    }
    free(weights);
}

typedef struct held_config {
    held_matrix held[MATRICES];
    cubesum_matrix matrices[MATRICES];
    cubesum_commitment_config config;
} held_config;

/* Without a context, as a verifier has it. */
static void describe(held_config *made, const sample *self, cubesum_context *context) {
    for (size_t i = 0; i < MATRICES; i++) {
        const matrix *cells = &self->tables[i].cells;
        made->held[i] =
            context ? matrix_hold(cells, context, self->order) : (held_matrix){.source = cells->layout};
        made->matrices[i] = (cubesum_matrix){sizeof(cubesum_matrix), self->field,           self->order,
                                             cells->height,          &made->held[i].source, 1};
    }
    made->config =
        (cubesum_commitment_config){sizeof made->config, made->matrices, MATRICES, self->hash, self->slabs};
}

static cubesum_status commit_and_open(cubesum_context *context, uint8_t *root, cubesum_opening **opening,
                                      const sample *self, cubesum_error *error) {
    held_config given;
    cubesum_commitment *commitment;
    context->options.slabs = self->slabs;
    describe(&given, self, context);
    cubesum_status status = cubesum_commit(context, &commitment, root, &given.config, error);
    if (status == CUBESUM_OK)
        status = cubesum_open(commitment, opening, self->claims, NULL, error);
    cubesum_commitment_destroy(commitment);
    for (size_t i = 0; i < MATRICES; i++)
        matrix_release(&given.held[i]);
    return status;
}

static cubesum_status open_alike(cubesum_context *context, void *argument, cubesum_error *error) {
    const sample *self = argument;
    uint8_t root[CUBESUM_DIGEST_BYTES];
    cubesum_opening *opening;
    CUBESUM_TRY(commit_and_open(context, root, &opening, self, error));
    bool is_same = memcmp(root, self->root, sizeof root) == 0 &&
                   opening->byte_count == self->expected->byte_count &&
                   memcmp(opening->bytes, self->expected->bytes, opening->byte_count) == 0;
    cubesum_opening_destroy(opening);
    return is_same ? CUBESUM_OK : CUBESUM_FAIL(error, CUBESUM_FAILED, "the root or the opening differs");
}

static cubesum_status verify(const sample *self, const uint8_t *bytes, size_t count) {
    held_config shapes;
    describe(&shapes, self, NULL);
    return cubesum_opening_verify(&shapes.config, self->root, self->claims, bytes, count, NULL, &test_error);
}

static sample *sample_create(unsigned number, unsigned slabs, const uint64_t heights[MATRICES],
                             size_t first_width) {
    sample *self = zeroed(1, sizeof *self);
    self->field = (cubesum_field)(1 + number % 3);
    self->order = (cubesum_order)(number % 2);
    self->hash = (cubesum_hash)random_below(2);
    self->slabs = slabs;
    cubesum_source layouts[MATRICES];
    for (size_t i = 0; i < MATRICES; i++) {
        matrix *cells = &self->tables[i].cells;
        *cells = matrix_create(self->field, heights[i], i ? 1 + random_below(3) : first_width,
                               i && random_below(2) ? CUBESUM_EXT : CUBESUM_BASE);
        layouts[i] = cells->layout;
        cells->layout.origin = cells->layout.origin == CUBESUM_DEVICE ? CUBESUM_HOST : cells->layout.origin;
        make_claim(self, i);
    }
    if (!random_below(4))
        self->claims[random_below(MATRICES)].evaluations = NULL;
    cubesum_context *context = cpu_context();
    EXPECT_OK(commit_and_open(context, self->root, &self->expected, self, &test_error));
    EXPECT_OK(verify(self, self->expected->bytes, self->expected->byte_count));
    cubesum_context_destroy(context);
    for (size_t i = 0; i < MATRICES; i++)
        self->tables[i].cells.layout = layouts[i];
    return self;
}

static void sample_destroy(sample *self) {
    for (size_t i = 0; i < MATRICES; i++)
        free(self->tables[i].cells.values);
    cubesum_opening_destroy(self->expected);
    free(self);
}

/* Slower instruction sets get only short openings. */
static void compare_teams(sample *self) {
    uint64_t sets = self->expected->byte_count < 50000 ? instruction_set_best() + 1 : 1;
    for (unsigned streamed_folds = 0; streamed_folds < 4; streamed_folds += 1 + (unsigned)random_below(3)) {
        team *all = shared_team(random_below(3) ? 1 + (int)random_below(MAX_TEAM) : 1);
        team_tune(all, (tuning){.avoids_host_tail = random_below(2), .streamed_folds = streamed_folds});
        for (int rank = 0; !is_on_gpu() && rank < all->ranks; rank++)
            cpu_backend_of(all->members[rank].context->main)->instructions =
                (instruction_set)(instruction_set_best() - random_below(sets));
        EXPECT_OK(team_run(all, open_alike, self));
    }
    sample_destroy(self);
}

/* They lie on both sides of where a table is split, and of where it gains a variable or a run. */
static uint64_t any_height(unsigned slabs) {
    uint64_t edge = random_below(2) ? (uint64_t)RUN_ROWS * slabs : power_of_two(random_below(13));
    return random_below(3) ? max_u64(edge + random_below(3), 2) - 1 : 1 + random_below(5000);
}

static void any_small_shapes(void **state) {
    (void)state;
    for (unsigned i = 0; i < 36; i++) {
        unsigned slabs = 1u << random_below(6);
        compare_teams(sample_create(i, slabs,
                                    (uint64_t[]){any_height(slabs), any_height(slabs), any_height(slabs)},
                                    1 + random_below(4)));
    }
}

/* A part then has more lanes than are staged at once, and a unit not all of a table's columns. */
static void wide_tables_in_few_slabs(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++)
        compare_teams(sample_create(i, 1 + i / 3, (uint64_t[]){1500 + random_below(1500), 5000, 70},
                                    MOST_COLUMNS - random_below(70)));
}

/* A column is then longer than the lanes that are staged at once. */
static void tall_tables(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2; i++)
        compare_teams(sample_create(i, 1 + i, (uint64_t[]){150000 + random_below(20000), 3, 1 << 13}, 1));
}

static void nothing_false_is_opened_or_accepted(void **state) {
    (void)state;
    for (unsigned i = 0; i < 6; i++) {
        sample *self = sample_create(i, 4, (uint64_t[]){3000, 200, 1}, 3);
        size_t count = self->expected->byte_count, changed = self->claims->evaluations ? 0 : 1;
        uint8_t *bytes = memcpy(zeroed(count + 1, 1), self->expected->bytes, count);
        EXPECT_ERROR(verify(self, bytes, count + 1), CUBESUM_REJECTED, "goes on");
        EXPECT_ERROR(verify(self, bytes, count - 1), CUBESUM_REJECTED, "cut off");
        for (unsigned k = 0; k < 12; k++) {
            size_t at = random_below(k % 2 ? count : 600);
            bytes[at] ^= 1;
            EXPECT_ERROR(verify(self, bytes, count), CUBESUM_REJECTED, "");
            bytes[at] ^= 1;
        }
        cubesum_value *evaluation = self->tables[changed].evaluations;
        *evaluation = naive_add(self->field, *evaluation, (cubesum_value){{1}});
        EXPECT_ERROR(verify(self, bytes, count), CUBESUM_REJECTED, "");
        EXPECT_ERROR(team_run(shared_team(3), open_alike, self), CUBESUM_REJECTED,
                     "not those of the committed");
        free(bytes);
        sample_destroy(self);
    }
}

static void bad_input_is_refused(void **state) {
    (void)state;
    sample *self = sample_create(0, 2, (uint64_t[]){300, 200, 1}, 2);
    cubesum_evaluation_claim good = self->claims[0];
    self->claims[0] =
        (cubesum_evaluation_claim){sizeof good, self->tables->evaluations, good.point, .skip = 7};
    EXPECT_ERROR(verify(self, NULL, 0), CUBESUM_INVALID, "skip");
    self->claims[0] = (cubesum_evaluation_claim){sizeof good, self->tables->evaluations, good.point,
                                                 .next_columns = (size_t[]){1, 1}, .next_count = 2};
    EXPECT_ERROR(verify(self, NULL, 0), CUBESUM_INVALID, "must ascend");
    self->claims[0] = good;
    self->slabs = 3;
    EXPECT_ERROR(verify(self, NULL, 0), CUBESUM_INVALID, "power of two");
    self->slabs = 2;
    matrix_at(&self->tables[1].cells, 0, 199)->coefficients[0] = cubesum_field_describe(self->field)->modulus;
    EXPECT_ERROR(team_run(shared_team(2), open_alike, self), CUBESUM_INVALID,
                 "table 1: a column holds a word");
    sample_destroy(self);
}

static void every_size_has_its_bits_and_fits_its_field(void **state) {
    (void)state;
    FOR_EACH_FIELD(id) {
        for (unsigned bits = 0; bits <= 41; bits++) {
            laid_table table = {min_u64(power_of_two(bits), power_of_two(40)), (cubesum_type[2]){0},
                                .column_count = 1 + (bits > 40)};
            lane_layout layout = {.slabs = CUBESUM_DEFAULT_SLABS, .tables = &table, .table_count = 1};
            EXPECT_OK(argument_field(&layout.field, id, &test_error));
            EXPECT_ERROR(lanes_lay_out(&layout, &test_error), bits > 40 ? CUBESUM_INVALID : CUBESUM_OK,
                         bits > 40 ? "2^40" : "");
            if (bits > 40)
                continue;
            assert_true(-log2(whir_error(&layout)) > 102 && whir_last_level(&layout) < MAX_WHIR_LEVELS);
            assert_true(layout.lanes <= lanes_most(layout.field, layout.slabs, (double)table.height));
            assert_true(whir_work_against(layout.field, whir_bad_combinations(&layout)) <= 26);
            for (unsigned i = 0; i <= whir_last_level(&layout); i++) {
                whir_level level = whir_level_of(&layout, i);
                assert_true(level.queries <= MAX_QUERIES && level.position_bits <= MAX_POSITION_BITS);
                assert_true(level.position_bits <= layout.field->info.two_adicity);
            }
        }
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_small_shapes),     cmocka_unit_test(wide_tables_in_few_slabs),
        cmocka_unit_test(tall_tables),          cmocka_unit_test(nothing_false_is_opened_or_accepted),
        cmocka_unit_test(bad_input_is_refused), cmocka_unit_test(every_size_has_its_bits_and_fits_its_field),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_shared_teams);
}
