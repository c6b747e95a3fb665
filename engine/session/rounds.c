/* Playing rounds from a pass's grid. Nothing here divides by a coordinate or a challenge, so 0 and 1 work. */
#include "engine/polynomial.h"
#include "session.h"

static size_t line_points(const session_claim *claim) { return claim->program->code.degree + 1; }

/* The index bit of the variable that is bound `ahead` rounds after the current one. */
static unsigned bit_ahead(const cubesum_session *session, const session_table *table, unsigned ahead) {
    return bit_of_round(session->order, table->variables, table->bound + ahead);
}

/* How an unbound variable weighs its two values in the claim's sum. */
static bit_weights summed_weights(const cubesum_session *session, const session_claim *claim, unsigned bit) {
    element one = session->field->one;
    return claim->eq ? bit_weights_at(session->field, claim->eq[bit]) : (bit_weights){{one, one}};
}

/* The kernels order their axes by index bit, which in high order is the reverse of the rounds. */
void claim_take_grid(const cubesum_session *session, session_claim *claim, const uint64_t *totals) {
    unsigned rounds = claim->table->grid_rounds;
    size_t line = line_points(claim), points = grid_points(claim->program->code.degree, rounds);
    for (size_t point = 0; point < points; point++) {
        size_t reversed = 0, digits = point;
        for (unsigned axis = 0; axis < rounds; axis++, digits /= line)
            reversed = reversed * line + digits % line;
        claim->grid[session->order == CUBESUM_LOW ? point : reversed] =
            session->field->from_limb_sums(totals + point * ELEMENT_LIMBS);
    }
}

/* Sums the grid over the Boolean points of its later rounds. */
static void sum_later_rounds(const cubesum_session *session, const session_claim *claim, element *values) {
    const field_ops *field = session->field;
    unsigned later = claim->table->grid_rounds - 1;
    size_t line = line_points(claim);
    bit_weights bits[MAX_PASS_ROUNDS];
    element weights[1 << MAX_PASS_ROUNDS];
    for (unsigned axis = 0; axis < later; axis++)
        bits[axis] = summed_weights(session, claim, bit_ahead(session, claim->table, axis + 1));
    row_weights(field, weights, bits, later);
    for (unsigned corner = 0; corner < 1u << later; corner++) {
        size_t first = 0;
        for (unsigned axis = later; axis-- > 0;)
            first = (first + (corner >> axis & 1)) * line;
        for (size_t t = 0; t < line; t++)
            values[t] = field->add(values[t], field->mul(claim->grid[first + t], weights[corner]));
    }
}

/* The kernels sum C - C(0). The summand is that plus C(0) times the extension of "row < height", whose sum
 * has a closed form and is linear in this round's variable. */
static void add_constant_term(const cubesum_session *session, session_claim *claim) {
    const field_ops *field = session->field;
    const session_table *table = claim->table;
    bit_weights bits[CUBESUM_MAX_VARIABLES];
    for (unsigned round = 0; round < table->variables; round++) {
        unsigned bit = bit_of_round(session->order, table->variables, round);
        bits[bit] = round < table->bound
                        ? bit_weights_at(field, session->challenges[table->first_round + round])
                        : summed_weights(session, claim, bit);
    }
    element ends[2];
    for (uint64_t t = 0; t < 2; t++) {
        bits[bit_ahead(session, table, 0)] = bit_weights_at(field, field->from_integer(t));
        ends[t] =
            field->mul(claim->at_zero, weight_below(field, bits, table->variables, table->data.share.height));
    }
    claim->polynomial[0] = field->add(claim->polynomial[0], ends[0]);
    claim->polynomial[1] = field->add(claim->polynomial[1], field->sub(ends[1], ends[0]));
}

void claim_open_round(const cubesum_session *session, session_claim *claim) {
    const field_ops *field = session->field;
    const session_table *table = claim->table;
    if (table->variables == 0) {
        element value =
            program_evaluate(claim->program, session->slots, claim->constants, table->stored.folded);
        claim->sum = field->mul(claim->scale, value);
    }
    if (table->bound == table->variables)
        return;
    size_t count = line_points(claim);
    element values[CUBESUM_MAX_DEGREE + 1] = {0};
    sum_later_rounds(session, claim, values);
    polynomial_interpolate(field, claim->polynomial, values, count, session->inverses);
    if (!element_equal(claim->at_zero, element_zero()))
        add_constant_term(session, claim);
    for (size_t i = 0; i < count; i++)
        claim->polynomial[i] = field->mul(claim->polynomial[i], claim->scale);
    if (claim->eq) {
        bit_weights line = bit_weights_at(field, claim->eq[bit_ahead(session, table, 0)]);
        polynomial_times_line(field, claim->polynomial, count++, line.of[0], line.of[1]);
    }
    claim->coefficient_count = count;
    claim->sum = polynomial_boolean_sum(field, claim->polynomial, count);
}

void claim_bind(const cubesum_session *session, session_claim *claim, element challenge) {
    const field_ops *field = session->field;
    claim->sum = polynomial_at(field, claim->polynomial, claim->coefficient_count, challenge);
    if (claim->eq) {
        element coordinate = claim->eq[bit_ahead(session, claim->table, 0)];
        claim->scale = field->mul(claim->scale, eq_coordinate(field, coordinate, challenge));
    }
    unsigned later = claim->table->grid_rounds - 1;
    size_t count = line_points(claim), lines = later ? grid_points(claim->program->code.degree, later) : 0;
    for (size_t line = 0; line < lines; line++) {
        element coefficients[CUBESUM_MAX_DEGREE + 1];
        polynomial_interpolate(field, coefficients, claim->grid + line * count, count, session->inverses);
        claim->grid[line] = polynomial_at(field, coefficients, count, challenge);
    }
}
