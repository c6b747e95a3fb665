#include "host_batch.h"

#include "engine/math/polynomial.h"

static const field_ops *field_of(const host_batch *self) { return self->channel->instance->system->field; }

static size_t skip_size(const host_batch *self) { return power_of_two(self->part->skip); }

static bool is_in_skip(const host_batch *self) {
    return self->session->tools.driver.round < self->part->skip;
}

static bool has_ended(const claim_prover *claim) { return claim->cube->bound == claim->cube->variables; }

static void find_skip_eq(const host_batch *self, size_t index) {
    const field_ops *field = field_of(self);
    const claim_prover *claim = &self->session->claims[index];
    element *eq = self->skip_eqs + index * skip_size(self);
    eq[0] = field->one;
    if (!claim->skip_eq)
        return;
    memcpy(eq, claim->skip_eq, skip_size(self) * sizeof *eq);
    subgroup_interpolate(field, eq, self->part->skip, 0);
}

/* Modulo X^size - 1, only the constant coefficient of a product adds to its sum over the subgroup. */
static element claimed_sum(const host_batch *self, size_t index) {
    const field_ops *field = field_of(self);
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

cubesum_status host_batch_open(host_batch *self, cubesum_error *error) {
    const sumcheck_shape *part = self->part;
    arena *memory = self->channel->memory;
    self->skip_eqs = ARENA_ARRAY(memory, element, part->skip ? part->claim_count * skip_size(self) : 0);
    ARENA_TRY(self->polynomial, memory, max_u64(part->polynomial_count, part->round_coefficients), error);
    return CUBESUM_OK;
}

cubesum_status host_batch_take_sums(host_batch *self, cubesum_value *sums, const cubesum_session *session,
                                    cubesum_error *error) {
    const sumcheck_shape *part = self->part;
    self->session = session;
    for (size_t i = 0; i < part->claim_count; i++) {
        size_t number = part->claims[i];
        const air_claim *claim = &self->channel->instance->system->claims[number];
        if (part->skip)
            find_skip_eq(self, i);
        if (claim->kind == CLAIM_SUM)
            sums[claim->sum] = field_of(self)->to_value(claimed_sum(self, i));
        if (claim->kind == CLAIM_LEAVES && !element_equal(claimed_sum(self, i), self->channel->sums[number]))
            return FAULTY_MACHINE(error, "the lookups' leaves do not match their table");
    }
    return CUBESUM_OK;
}

static void add_skip(const host_batch *self, size_t index) {
    const field_ops *field = field_of(self);
    const claim_prover *claim = &self->session->claims[index];
    size_t size = claim->eq ? skip_size(self) : 1;
    element reversed[MAX_SKIP_POINTS];
    for (size_t i = 0; i < size; i++)
        reversed[size - 1 - i] =
            field->mul(self->skip_eqs[index * skip_size(self) + i], self->channel->batch_weights[index]);
    for (size_t k = 0; k < claim->coefficient_count + size - 1; k++) {
        size_t first = k < size ? 0 : k + 1 - size, end = min_u64(k + 1, claim->coefficient_count);
        element product =
            field->dot(claim->polynomial + first, reversed + (size - 1 + first - k), end - first);
        self->polynomial[k] = field->add(self->polynomial[k], product);
    }
}

/* A claim that has run out of variables is multiplied by each later one, so its polynomial is a multiple of
 * X. The challenges that it has met that way are kept in its weight. */
static void add_round(const host_batch *self, size_t index) {
    const field_ops *field = field_of(self);
    const claim_prover *claim = &self->session->claims[index];
    element weight = self->channel->batch_weights[index], *total = self->polynomial;
    if (has_ended(claim))
        total[1] = field->add(total[1], field->mul(weight, claim->sum));
    for (size_t k = 0; !has_ended(claim) && k < claim->coefficient_count; k++)
        total[k] = field->add(total[k], field->mul(weight, claim->polynomial[k]));
}

const element *host_batch_polynomial(const host_batch *self) {
    const sumcheck_shape *part = self->part;
    memset(self->polynomial, 0,
           (is_in_skip(self) ? part->polynomial_count : part->round_coefficients) * sizeof(element));
    for (size_t i = 0; i < part->claim_count; i++)
        (is_in_skip(self) ? add_skip : add_round)(self, i);
    return self->polynomial;
}

void host_batch_bind(const host_batch *self, element challenge) {
    const field_ops *field = field_of(self);
    element *weights = self->channel->batch_weights;
    size_t size = skip_size(self);
    for (size_t i = 0; i < self->part->claim_count; i++) {
        if (is_in_skip(self))
            weights[i] =
                field->mul(weights[i], polynomial_at(field, self->skip_eqs + i * size, size, challenge));
        else if (has_ended(&self->session->claims[i]))
            weights[i] = field->mul(weights[i], challenge);
    }
}
