#include "claim.h"

#include "engine/air/terms.h"
#include "engine/math/polynomial.h"

static cubesum_status open_own_rounds(claim_prover *self, arena *memory, unsigned most_rounds,
                                      cubesum_error *error) {
    size_t degree = self->plan->program->code.degree;
    for (claim_term *each = self->terms; each < self->terms + self->plan->term_count; each++)
        ARENA_TRY(each->grid.points, memory, grid_points(each->grid.degree, most_rounds), error);
    ARENA_TRY(self->polynomial, memory, max_u64(degree + 2, degree << self->tools->skip), error);
    return CUBESUM_OK;
}

static void weigh_skipped(claim_prover *self, const element *given) {
    unsigned skip = self->tools->skip;
    self->skip_eq = (element *)(self->tools->presets + self->plan->skip_eq_at);
    if (given)
        memcpy(self->skip_eq, given, sizeof *given << skip);
    else
        weights_of_fold(self->cube->field, self->skip_eq, CUBESUM_LOW,
                        hypercube_skipped(self->cube, self->eq, skip), skip);
}

cubesum_status claim_open(claim_prover *self, arena *memory, const claim_inputs *inputs,
                          const trace_view *view, unsigned most_rounds, cubesum_error *error) {
    const claim_plan *plan = self->plan;
    const cubesum_program *program = plan->program;
    unsigned variables = self->cube->variables;
    self->scale = program->field->one;
    self->constants = (element *)(self->tools->presets + plan->constants_at);
    self->eq = plan->has_eq ? (element *)(self->tools->presets + plan->eq_at) : NULL;
    program_claim_constants(program, self->constants, inputs);
    if (self->eq && inputs->eq) /* a caller gives none where a skip leaves eq no variable */
        memcpy(self->eq, inputs->eq, variables * sizeof(element));
    if (self->eq && self->tools->has_skip_eq)
        weigh_skipped(self, inputs->skip_eq);
    /* Products leave out the constant term. A program need leave out nothing unless there is padding. */
    if (plan->is_expanded || self->cube->height < power_of_two(variables))
        self->at_zero = program_claim_at_zero(program, self->tools->slots, self->constants, inputs);
    term products[MAX_CLAIM_TERMS];
    if (plan->is_expanded)
        terms_expand(program, products, self->constants, view->types, view->next_places);
    ARENA_TRY(self->terms, memory, plan->term_count, error);
    for (size_t i = 0; i < plan->term_count; i++)
        self->terms[i] = (claim_term){{.degree = plan->terms[i].degree},
                                      plan->is_expanded ? products[i].coefficient : program->field->one};
    return self->tools->is_batched ? CUBESUM_OK : open_own_rounds(self, memory, most_rounds, error);
}

/* How an unbound variable weighs its two values in the claim's sum. */
static bit_weights summed_weights(const claim_prover *self, unsigned bit) {
    const field_ops *field = self->cube->field;
    return self->eq ? weights_of_bit(field, self->eq[bit]) : (bit_weights){{field->one, field->one}};
}

/* The kernels leave out C(0) times the extension of "row < height", whose sum has a closed form. */
element claim_left_out(const claim_prover *self, const hypercube *cube) {
    if (self->eq && cube->height == power_of_two(cube->variables))
        return self->at_zero;
    bit_weights bits[CUBESUM_MAX_VARIABLES];
    for (unsigned ahead = 0; cube->bound + ahead < cube->variables; ahead++)
        bits[hypercube_bit(cube, ahead)] = summed_weights(self, hypercube_bit(cube, ahead));
    return cube->field->mul(self->at_zero, hypercube_real_rows(cube, bits));
}

element claim_left_out_at(const claim_prover *self, unsigned rounds, unsigned corner) {
    hypercube cube = *self->cube;
    for (unsigned axis = 0; axis < rounds; axis++)
        hypercube_bind(&cube, cube.field->from_integer(corner >> axis & 1));
    return claim_left_out(self, &cube);
}

/* A table's last pass sums every point, so that it shows a zerocheck whose known points were not true. */
known_points claim_known_points(const claim_prover *self, unsigned rounds) {
    const hypercube *cube = self->cube;
    if (self->plan->is_expanded || cube->bound + rounds == cube->variables)
        return KNOWN_NONE;
    if (cube->bound == 0)
        return self->plan->is_zero ? KNOWN_CORNERS : KNOWN_NONE;
    bool weighs_one = !self->eq || !element_equal(self->eq[hypercube_bit(cube, 0)], element_zero());
    return rounds == 1 && weighs_one ? KNOWN_ONE : KNOWN_NONE;
}

const uint64_t *claim_take_sums(claim_prover *self, unsigned rounds, const uint64_t *totals) {
    const field_ops *field = self->cube->field;
    known_points known = claim_known_points(self, rounds);
    bool leaves_out = !element_equal(self->at_zero, element_zero());
    for (size_t i = 0; i < self->plan->term_count; i++) {
        grid *sums = &self->terms[i].grid;
        element whole_sum = sums->points[0];
        grid_take(sums, field, self->cube->order, rounds, totals);
        totals += grid_words(sums->degree, rounds);
        for (unsigned corner = 0; known == KNOWN_CORNERS && leaves_out && corner < 1u << rounds; corner++)
            sums->points[corner % 2 + corner / 2 * (sums->degree + 1)] =
                field->sub(element_zero(), claim_left_out_at(self, rounds, corner));
        if (known == KNOWN_ONE) {
            bit_weights ends = summed_weights(self, hypercube_bit(self->cube, 0));
            sums->points[1] = field->mul(field->sub(whole_sum, field->mul(ends.of[0], sums->points[0])),
                                         field->inverse(ends.of[1]));
        }
    }
    return totals;
}

static void add_term(claim_prover *self, const claim_term *part) {
    const field_ops *field = self->cube->field;
    element eq[MAX_PASS_ROUNDS], values[CUBESUM_MAX_DEGREE + 1], coefficients[CUBESUM_MAX_DEGREE + 1];
    for (unsigned ahead = 1; self->eq && ahead < part->grid.rounds; ahead++)
        eq[ahead - 1] = self->eq[hypercube_bit(self->cube, ahead)];
    for (unsigned i = 0; i <= part->grid.degree; i++)
        values[i] = grid_point(&part->grid, field, i, self->eq ? eq : NULL);
    polynomial_interpolate(field, coefficients, values, part->grid.degree + 1, self->tools->inverses);
    for (unsigned i = 0; i <= part->grid.degree; i++)
        self->polynomial[i] = field->add(self->polynomial[i], field->mul(coefficients[i], part->coefficient));
}

static void find_polynomial(claim_prover *self) {
    const field_ops *field = self->cube->field;
    element *polynomial = self->polynomial;
    size_t count = self->plan->program->code.degree + 1;
    memset(polynomial, 0, count * sizeof *polynomial);
    for (size_t i = 0; i < self->plan->term_count; i++)
        add_term(self, &self->terms[i]);
    if (!element_equal(self->at_zero, element_zero())) { /* that part is linear in this round's variable */
        element ends[2] = {claim_left_out_at(self, 1, 0), claim_left_out_at(self, 1, 1)};
        polynomial[0] = field->add(polynomial[0], ends[0]);
        polynomial[1] = field->add(polynomial[1], field->sub(ends[1], ends[0]));
    }
    for (size_t i = 0; i < count; i++)
        polynomial[i] = field->mul(polynomial[i], self->scale);
    if (self->eq) {
        bit_weights line = summed_weights(self, hypercube_bit(self->cube, 0));
        polynomial_times_line(field, polynomial, count++, line.of[0], line.of[1]);
    }
    self->coefficient_count = count;
    self->sum = polynomial_boolean_sum(field, polynomial, count);
}

element claim_on_only_row(const claim_prover *self, const element *row, const uint32_t *next_places) {
    element selectors[SELECTOR_COUNT];
    hypercube_selectors(self->cube, selectors);
    return program_evaluate(self->plan->program, self->tools->slots, self->constants,
                            &(program_inputs){row, selectors, next_places, self->patterns});
}

bool claim_open_round(claim_prover *self, const element *only_row, const uint32_t *next_places) {
    element expected = self->sum;
    if (self->cube->variables == 0)
        self->sum = claim_on_only_row(self, only_row, next_places);
    else if (self->cube->bound < self->cube->variables)
        find_polynomial(self);
    return !self->plan->is_zero || element_equal(self->sum, expected);
}

void claim_bind(claim_prover *self, element challenge) {
    const field_ops *field = self->cube->field;
    self->sum = polynomial_at(field, self->polynomial, self->coefficient_count, challenge);
    if (self->eq)
        self->scale =
            field->mul(self->scale, weights_eq(field, self->eq[hypercube_bit(self->cube, 0)], challenge));
    for (size_t i = 0; i < self->plan->term_count; i++) {
        grid *sums = &self->terms[i].grid;
        /* A program's grid is bound down to its whole sum, from which the next pass can tell a point. */
        if (sums->rounds == 1 && self->plan->is_expanded)
            continue;
        element weights[CUBESUM_MAX_DEGREE + 1];
        polynomial_weights(field, weights, sums->degree + 1, challenge, self->tools->inverses);
        grid_bind(sums, field, weights);
    }
}
