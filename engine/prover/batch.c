/* The phase that proves a statement's claims, batched into one sumcheck. */
#include "host_batch.h"
#include "sessions.h"

typedef struct batch_prover {
    channel *channel;
    const field_ops *field;
    const sumcheck_shape *part;
    const cubesum_sumcheck *messages; /* in the proof that is being made */
    cubesum_session *session;
    host_batch *on_host; /* NULL if the session batches */
} batch_prover;

static const element *polynomial_of(const batch_prover *self) {
    return self->on_host ? host_batch_polynomial(self->on_host) : self->session->batching.polynomial;
}

static cubesum_status bind(const batch_prover *self, element challenge, cubesum_error *error) {
    if (self->on_host)
        host_batch_bind(self->on_host, challenge);
    return session_bind(self->session, challenge, error);
}

/* Where there is a quotient, the polynomial is that times X^(2^skip) - 1. */
static cubesum_status prove_skip(const batch_prover *self, cubesum_error *error) {
    const field_ops *field = self->field;
    const element *polynomial = polynomial_of(self);
    cubesum_value *quotient = (cubesum_value *)self->messages->quotient;
    for (size_t k = 0, size = power_of_two(self->part->skip); k < self->part->quotient_count; k++) {
        element lower = k < size ? element_zero() : field->from_value(&quotient[k - size]);
        quotient[k] = field->to_value(field->sub(lower, polynomial[k]));
    }
    field->to_values((cubesum_value *)self->messages->polynomial, polynomial, self->part->polynomial_count);
    return bind(self, channel_skip(self->channel), error);
}

static cubesum_status prove_round(const batch_prover *self, size_t round, cubesum_error *error) {
    size_t count = self->part->round_coefficients;
    self->field->to_values((cubesum_value *)self->messages->rounds + round * count, polynomial_of(self),
                           count);
    return bind(self, channel_round(self->channel, self->part, round), error);
}

static cubesum_status prove_rounds(const batch_prover *self, cubesum_error *error) {
    const sumcheck_shape *part = self->part;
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

static cubesum_status prove_with_sums(const batch_prover *self, cubesum_value *sums, cubesum_error *error) {
    CUBESUM_TRY(host_batch_take_sums(self->on_host, sums, self->session, error));
    channel_begin_sumcheck(self->channel, self->part);
    return prove_rounds(self, error);
}

cubesum_status batch_prove(proof_state *state, const void *schedule, cubesum_error *error) {
    const constraint_system *system = state->inputs->instance->system;
    const sumcheck_shape *part = layout_first_sumcheck(state->inputs->layout);
    if (part->claim_count == 0)
        return CUBESUM_OK;
    batch_prover self = {&state->channel, system->field, part,
                         .messages = proof_messages(state->proof, part)};
    CUBESUM_TRY(channel_draw_zerochecks(self.channel, error));
    session_inputs inputs = {self.channel->claims, {.weights = self.channel->batch_weights}};
    host_batch on_host = {self.channel, .part = part};
    if (sessions_batch(state->inputs->instance))
        inputs.batch.sum = channel_begin_sumcheck(self.channel, part);
    else
        CUBESUM_TRY(host_batch_open(self.on_host = &on_host, error));
    CUBESUM_TRY(sessions_open(state->context, &self.session, schedule, part, &inputs, error));
    cubesum_status status =
        self.on_host ? prove_with_sums(&self, state->made->sums, error) : prove_rounds(&self, error);
    session_close(self.session);
    return status;
}
