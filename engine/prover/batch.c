/* The phase that proves a statement's claims, batched into one sumcheck. */
#include "engine/math/polynomial.h"
#include "sessions.h"

typedef struct batch_prover {
    channel *channel;
    const field_ops *field;
    const sumcheck_shape *part;
    const cubesum_sumcheck *messages; /* in the proof that is being made */
    cubesum_session *session;
    element *skip_eqs; /* for each claim, the coefficients of eq's factor in the skipped variables */
} batch_prover;

static size_t skip_size(const batch_prover *self) { return power_of_two(self->part->skip); }

static cubesum_status find_skip_eqs(batch_prover *self, cubesum_error *error) {
    ARENA_TRY(self->skip_eqs, self->channel->memory, self->part->claim_count * skip_size(self), error);
    for (size_t i = 0; i < self->part->claim_count; i++) {
        element *eq = self->skip_eqs + i * skip_size(self);
        if (channel_skip_eq(self->channel, eq, self->part->claims[i]))
            subgroup_interpolate(self->field, eq, self->part->skip, 0);
        else
            eq[0] = self->field->one;
    }
    return CUBESUM_OK;
}

/* Modulo X^size - 1, only the constant coefficient of a product adds to its sum over the subgroup. */
static element claimed_sum(const batch_prover *self, size_t index) {
    const field_ops *field = self->field;
    const claim_prover *claim = &self->session->claims[index];
    if (!self->part->skip)
        return claim->sum;
    size_t size = skip_size(self);
    const element *eq = self->skip_eqs + index * size;
    element sum = element_zero();
    for (size_t k = 0; k < claim->coefficient_count; k++)
        sum = field->add(sum, field->mul(claim->polynomial[k], eq[(size - k % size) % size]));
    return field->mul(sum, field->from_integer(size));
}

static cubesum_status take_sums(const batch_prover *self, cubesum_value *sums, cubesum_error *error) {
    for (size_t i = 0; i < self->part->claim_count; i++) {
        size_t number = self->part->claims[i];
        claim_kind kind = self->channel->instance->system->claims[number].kind;
        element sum = claimed_sum(self, i);
        if (kind == CLAIM_SUM)
            *sums++ = self->field->to_value(sum);
        if (kind == CLAIM_LEAVES && !element_equal(sum, self->channel->sums[number]))
            return FAULTY_MACHINE(error, "the lookups' leaves do not match their table");
    }
    return CUBESUM_OK;
}

static bool has_ended(const claim_prover *claim) { return claim->cube->bound == claim->cube->variables; }

/* A claim that has run out of variables is multiplied by each later one, so its polynomial is a multiple of
 * X. The challenges that it has met that way are kept in its weight. */
static element batched_coefficient(const batch_prover *self, size_t k) {
    const field_ops *field = self->field;
    element total = element_zero();
    for (size_t i = 0; i < self->part->claim_count; i++) {
        const claim_prover *claim = &self->session->claims[i];
        if (has_ended(claim) ? k == 1 : k < claim->coefficient_count)
            total = field->add(total, field->mul(self->channel->batch_weights[i],
                                                 has_ended(claim) ? claim->sum : claim->polynomial[k]));
    }
    return total;
}

static void add_skip_polynomial(const batch_prover *self, element *total, size_t index) {
    const field_ops *field = self->field;
    const claim_prover *claim = &self->session->claims[index];
    size_t size = self->part->polynomial_count && claim->eq ? skip_size(self) : 1;
    element reversed[MAX_SKIP_POINTS];
    for (size_t i = 0; i < size; i++)
        reversed[size - 1 - i] =
            field->mul(self->skip_eqs[index * skip_size(self) + i], self->channel->batch_weights[index]);
    for (size_t k = 0; k < claim->coefficient_count + size - 1; k++) {
        size_t first = k < size ? 0 : k + 1 - size, end = min_u64(k + 1, claim->coefficient_count);
        total[k] = field->add(
            total[k], field->dot(claim->polynomial + first, reversed + (size - 1 + first - k), end - first));
    }
}

static cubesum_status prove_skip(const batch_prover *self, cubesum_error *error) {
    const field_ops *field = self->field;
    size_t size = skip_size(self), count;
    cubesum_value *message = (cubesum_value *)proof_skip_message(self->messages, &count);
    element *total, *weights = self->channel->batch_weights;
    ARENA_TRY(total, self->channel->memory, count + size, error);
    for (size_t i = 0; i < self->part->claim_count; i++)
        add_skip_polynomial(self, total, i);
    for (size_t k = 0; k < self->part->quotient_count; k++) /* the division by X^size - 1 */
        total[k] = field->sub(k < size ? element_zero() : total[k - size], total[k]);
    field->to_values(message, total, count);
    element challenge = channel_skip(self->channel);
    for (size_t i = 0; i < self->part->claim_count; i++)
        weights[i] = field->mul(weights[i], polynomial_at(field, self->skip_eqs + i * size, size, challenge));
    return session_bind(self->session, challenge, error);
}

static cubesum_status prove_round(const batch_prover *self, size_t round, cubesum_error *error) {
    const sumcheck_shape *part = self->part;
    cubesum_value *polynomial = (cubesum_value *)self->messages->rounds + round * part->round_coefficients;
    for (size_t k = 0; k < part->round_coefficients; k++)
        polynomial[k] = self->field->to_value(batched_coefficient(self, k));
    element challenge = channel_round(self->channel, part, round), *weights = self->channel->batch_weights;
    for (size_t i = 0; i < part->claim_count; i++)
        if (has_ended(&self->session->claims[i]))
            weights[i] = self->field->mul(weights[i], challenge);
    return session_bind(self->session, challenge, error);
}

static cubesum_status prove_sumcheck(const batch_prover *self, cubesum_value *sums, cubesum_error *error) {
    const sumcheck_shape *part = self->part;
    CUBESUM_TRY(take_sums(self, sums, error));
    channel_begin_sumcheck(self->channel, part);
    if (part->skip)
        CUBESUM_TRY(prove_skip(self, error));
    for (size_t round = 0; round < part->round_count; round++)
        CUBESUM_TRY(prove_round(self, round, error));
    for (size_t i = 0; i < part->table_count; i++)
        self->field->to_values(
            (cubesum_value *)self->messages->evaluations + part->tables[i].first_evaluation,
            session_final_values(self->session, i), self->session->plan->tables[i].view.width);
    return CUBESUM_OK;
}

cubesum_status batch_prove(proof_state *state, const void *schedule, cubesum_error *error) {
    CUBESUM_TRY(channel_draw_zerochecks(&state->channel, error));
    const sumcheck_shape *part = layout_first_sumcheck(state->inputs->layout);
    batch_prover self = {&state->channel, state->inputs->instance->system->field, part,
                         .messages = proof_messages(state->proof, part)};
    CUBESUM_TRY(find_skip_eqs(&self, error));
    CUBESUM_TRY(sessions_open(state->context, &self.session, schedule, part, state->channel.claims, error));
    cubesum_status status = prove_sumcheck(&self, state->made->sums, error);
    session_close(self.session);
    return status;
}
