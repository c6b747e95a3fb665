/* Playing rounds from a pass's grid. Nothing here divides by a coordinate or a challenge, so 0 and 1 work. */
#include "engine/polynomial.h"
#include "session.h"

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
void term_take_grid(const cubesum_session *session, session_term *part, unsigned rounds,
                    const uint64_t *totals) {
    unsigned line = part->code.degree + 1, points = grid_points(part->code.degree, rounds);
    for (unsigned point = 0; point < points; point++, totals += ELEMENT_LIMBS) {
        unsigned reversed = 0, digits = point;
        for (unsigned axis = 0; session->order == CUBESUM_HIGH && axis < rounds; axis++, digits /= line)
            reversed = reversed * line + digits % line;
        part->grid[session->order == CUBESUM_LOW ? point : reversed] = session->field->from_limb_sums(totals);
    }
}

/* Sums a term's grid over the Boolean points of its later rounds, which have these weights. */
static void add_term(const cubesum_session *session, session_claim *claim, const session_term *part,
                     const element *weights) {
    const field_ops *field = session->field;
    unsigned later = claim->table->grid_rounds - 1;
    size_t line = part->code.degree + 1;
    element values[CUBESUM_MAX_DEGREE + 1] = {0}, coefficients[CUBESUM_MAX_DEGREE + 1];
    for (unsigned corner = 0; corner < 1u << later; corner++) {
        const element *at = part->grid;
        for (size_t axis = 0, spacing = line; axis < later; axis++, spacing *= line)
            at += (corner >> axis & 1) * spacing;
        for (size_t t = 0; t < line; t++)
            values[t] = field->add(values[t], claim->eq ? field->mul(at[t], weights[corner]) : at[t]);
    }
    polynomial_interpolate(field, coefficients, values, line, session->inverses);
    for (size_t i = 0; i < line; i++)
        claim->polynomial[i] =
            field->add(claim->polynomial[i], field->mul(coefficients[i], part->coefficient));
}

static void add_terms(const cubesum_session *session, session_claim *claim) {
    element weights[1 << (MAX_PASS_ROUNDS - 1)];
    if (claim->eq) {
        unsigned later = claim->table->grid_rounds - 1;
        bit_weights bits[MAX_PASS_ROUNDS];
        for (unsigned axis = 0; axis < later; axis++)
            bits[axis] = summed_weights(session, claim, bit_ahead(session, claim->table, axis + 1));
        row_weights(session->field, weights, bits, later);
    }
    for (size_t i = 0; i < claim->term_count; i++)
        add_term(session, claim, &claim->terms[i], weights);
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
    size_t count = claim->program->code.degree + 1;
    memset(claim->polynomial, 0, sizeof claim->polynomial);
    add_terms(session, claim);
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

static void bind_grid(const cubesum_session *session, session_term *part, unsigned later, element challenge) {
    size_t line = part->code.degree + 1, lines = grid_points(part->code.degree, later);
    element weights[CUBESUM_MAX_DEGREE + 1];
    lagrange_weights(session->field, weights, line, challenge, session->inverses);
    for (size_t i = 0; i < lines; i++)
        part->grid[i] = session->field->dot(part->grid + i * line, weights, line);
}

void claim_bind(const cubesum_session *session, session_claim *claim, element challenge) {
    const field_ops *field = session->field;
    claim->sum = polynomial_at(field, claim->polynomial, claim->coefficient_count, challenge);
    if (claim->eq) {
        element coordinate = claim->eq[bit_ahead(session, claim->table, 0)];
        claim->scale = field->mul(claim->scale, eq_coordinate(field, coordinate, challenge));
    }
    for (size_t i = 0; i < claim->term_count && claim->table->grid_rounds > 1; i++)
        bind_grid(session, &claim->terms[i], claim->table->grid_rounds - 1, challenge);
}
