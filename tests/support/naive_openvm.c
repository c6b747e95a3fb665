#include "naive_openvm.h"

#include "naive.h"

#include <stdlib.h>

typedef cubesum_value value;

static const value zero = {{0}}, one = {{1}};

static value add(value a, value b) { return naive_add(CUBESUM_BABYBEAR, a, b); }

static value sub(value a, value b) { return naive_sub(CUBESUM_BABYBEAR, a, b); }

static value mul(value a, value b) { return naive_mul(CUBESUM_BABYBEAR, a, b); }

static value power(value a, uint64_t exponent) { return naive_pow(CUBESUM_BABYBEAR, a, exponent); }

static value base_inverse(value a) { return power(a, cubesum_field_describe(CUBESUM_BABYBEAR)->modulus - 2); }

static value eq(value a, value b) { return naive_line(CUBESUM_BABYBEAR, sub(one, a), a, b); }

static value eq_of_index(const value *point, unsigned variables, uint64_t index) {
    value product = one;
    for (unsigned bit = 0; bit < variables; bit++)
        product = mul(product, index >> bit & 1 ? point[bit] : sub(one, point[bit]));
    return product;
}

typedef struct checker {
    const openvm_sample *sample;
    const cubesum_openvm_proof *proof;
    cubesum_transcript *transcript;
    unsigned skip, layers;
    uint64_t vertices;
    value alpha, beta, lambda, mu, claim, xi[CUBESUM_MAX_VARIABLES];
    value at_challenge[1 << CUBESUM_MAX_SKIP]; /* Lagrange's weights */
    uint64_t stacked;                          /* leaves of the AIRs so far */
} checker;

static void observe(const checker *self, const value *values, size_t count) {
    EXPECT_OK(cubesum_transcript_observe_values(self->transcript, values, count, &test_error));
}

static value draw(const checker *self) { return cubesum_transcript_sample_value(self->transcript); }

static uint64_t lifted_height(const checker *self, size_t id) {
    return self->sample->own[id].height > self->vertices ? self->sample->own[id].height : self->vertices;
}

/* A round's values at 1 to `count`. The claim gives that at 0. */
static value take_round(checker *self, const value *values, size_t count) {
    observe(self, values, count);
    value challenge = draw(self), at_zero = sub(self->claim, values[0]);
    self->claim = zero;
    for (size_t i = 0; i <= count; i++) {
        value term = i ? values[i - 1] : at_zero, divisor = one;
        for (size_t k = 0; k <= count; k++) {
            term = k == i ? term : mul(term, sub(challenge, naive_integer(k)));
            divisor = k == i ? divisor : mul(divisor, sub(naive_integer(i), naive_integer(k)));
        }
        self->claim = add(self->claim, mul(term, base_inverse(divisor)));
    }
    return challenge;
}

/* From the claims on a layer to those on the next. */
static void follow_layer(checker *self, value *fraction, unsigned layer) {
    const value *children = self->proof->claims_per_layer + (size_t)4 * layer,
                *rounds = self->proof->sumcheck_polys + (size_t)3 * (layer * (layer - 1) / 2);
    value weight = layer ? draw(self) : naive_integer(12345), scale = one, point[CUBESUM_MAX_VARIABLES];
    self->claim = add(fraction[0], mul(weight, fraction[1]));
    for (unsigned round = 0; round < layer; round++) {
        point[1 + round] = take_round(self, rounds + (size_t)3 * round, 3);
        scale = mul(scale, eq(self->xi[round], point[1 + round]));
    }
    observe(self, children, 4);
    value numerator = add(mul(children[0], children[3]), mul(children[2], children[1]));
    assert_value_equal(self->claim, mul(scale, add(numerator, mul(weight, mul(children[1], children[3])))));
    point[0] = draw(self);
    for (unsigned i = 0; i < 2; i++)
        fraction[i] = naive_line(CUBESUM_BABYBEAR, children[i], children[2 + i], point[0]);
    memcpy(self->xi, point, (layer + 1) * sizeof *point);
}

static void follow_gkr(checker *self, value *leaves) {
    uint64_t count = 0;
    for (size_t i = 0; i < self->proof->air_count; i++)
        count += self->sample->airs[self->proof->airs[i]->air_id].interaction_count *
                 lifted_height(self, self->proof->airs[i]->air_id);
    while (count >> self->layers)
        self->layers++;
    assert_int_equal(self->proof->layer_count, self->layers);
    leaves[0] = zero;
    leaves[1] = count ? self->proof->q0_claim : self->alpha;
    if (count == 0)
        assert_value_equal(self->proof->q0_claim, one);
    observe(self, &self->proof->q0_claim, count > 0);
    for (unsigned layer = 0; layer < self->layers; layer++)
        follow_layer(self, leaves, layer);
}

static void follow_terms(checker *self, value *leaves) {
    const cubesum_openvm_proof *proof = self->proof;
    for (unsigned i = self->layers; i < self->skip + proof->round_count; i++)
        self->xi[i] = draw(self);
    self->lambda = draw(self);
    for (size_t i = 0; i < proof->air_count; i++) {
        observe(self, (value[]){proof->airs[i]->numerator_term, proof->airs[i]->denominator_term}, 2);
        leaves[0] = sub(leaves[0], proof->airs[i]->numerator_term);
        leaves[1] = sub(leaves[1], proof->airs[i]->denominator_term);
    }
    assert_value_equal(leaves[0], zero);
    assert_value_equal(leaves[1], self->alpha);
    self->mu = draw(self);
    self->claim = zero;
    for (size_t i = proof->air_count; i-- > 0;)
        self->claim = add(proof->airs[i]->numerator_term,
                          mul(self->mu, add(proof->airs[i]->denominator_term, mul(self->mu, self->claim))));
}

static value lagrange(const checker *self, uint64_t vertex, value x) {
    value ratio = mul(x, power(naive_generator(CUBESUM_BABYBEAR, self->skip), self->vertices - vertex)),
          sum = zero;
    for (uint64_t i = 0; i < self->vertices; i++)
        sum = add(mul(sum, ratio), one);
    return mul(sum, base_inverse(naive_integer(self->vertices)));
}

static void follow_rounds(checker *self) {
    const cubesum_openvm_proof *proof = self->proof;
    assert_int_equal(proof->round_values, self->sample->config.max_constraint_degree + 1);
    assert_int_equal(proof->univariate_count, proof->round_values * (self->vertices - 1) + 1);
    value sum = zero;
    for (size_t i = 0; i < proof->univariate_count; i += self->vertices)
        sum = add(sum, proof->univariate_round_coeffs[i]);
    assert_value_equal(mul(sum, naive_integer(self->vertices)), self->claim);
    observe(self, proof->univariate_round_coeffs, proof->univariate_count);
    assert_value_equal(draw(self), proof->r[0]);
    self->claim = naive_polynomial_at(CUBESUM_BABYBEAR, proof->univariate_round_coeffs,
                                      proof->univariate_count, proof->r[0]);
    for (size_t round = 0; round < proof->round_count; round++)
        assert_value_equal(
            take_round(self, proof->sumcheck_round_polys + round * proof->round_values, proof->round_values),
            proof->r[1 + round]);
    for (uint64_t vertex = 0; vertex < self->vertices; vertex++)
        self->at_challenge[vertex] = lagrange(self, vertex, proof->r[0]);
}

static unsigned rounds_of(const checker *self, size_t id) {
    return (unsigned)__builtin_ctzll(lifted_height(self, id)) - self->skip;
}

/* What each row weighs at the point r, over all its copies. Free it with free. */
static value *weigh_rows(const checker *self, size_t id) {
    uint64_t height = self->sample->own[id].height;
    value *weights = zeroed(height, sizeof *weights), of_subcube = one;
    for (uint64_t row = 0; row < lifted_height(self, id); row++) {
        if (row % self->vertices == 0)
            of_subcube = eq_of_index(self->proof->r + 1, rounds_of(self, id), row >> self->skip);
        weights[row % height] =
            add(weights[row % height], mul(of_subcube, self->at_challenge[row % self->vertices]));
    }
    return weights;
}

static value opening_of(const checker *self, const cubesum_openvm_air_proof *claimed, size_t index,
                        unsigned offset) {
    const cubesum_openvm_air *air = &self->sample->airs[claimed->air_id];
    return claimed->column_openings[((index + air->common_width) % self->sample->own[claimed->air_id].width
                                     << air->need_rot) +
                                    offset];
}

static void check_openings(const checker *self, const cubesum_openvm_air_proof *claimed,
                           const value *weights) {
    const sample_air *own = &self->sample->own[claimed->air_id];
    bool need_rot = self->sample->airs[claimed->air_id].need_rot;
    assert_int_equal(claimed->opening_count, own->width << need_rot);
    for (size_t i = 0; i < claimed->opening_count; i++) {
        size_t index = i >> need_rot, offset = i & need_rot;
        value sum = zero;
        for (uint64_t row = 0; row < own->height; row++)
            sum =
                add(sum, mul(weights[row],
                             naive_integer(own->cells[index * own->height + (row + offset) % own->height])));
        assert_value_equal(sum, opening_of(self, claimed, index, (unsigned)offset));
    }
}

static value node_value(const checker *self, const cubesum_openvm_air_proof *claimed, const value *weights,
                        const value *values, cubesum_openvm_node node) {
    const sample_air *own = &self->sample->own[claimed->air_id];
    switch (node.op) {
    case CUBESUM_OPENVM_CONSTANT:
    case CUBESUM_OPENVM_PUBLIC:
        return naive_integer(node.op == CUBESUM_OPENVM_PUBLIC ? own->publics[node.a] : node.a);
    case CUBESUM_OPENVM_IS_FIRST_ROW:
        return weights[0];
    case CUBESUM_OPENVM_IS_LAST_ROW:
        return weights[own->height - 1];
    case CUBESUM_OPENVM_IS_TRANSITION:
        return sub(one, weights[own->height - 1]);
    case CUBESUM_OPENVM_ADD:
        return add(values[node.a], values[node.b]);
    case CUBESUM_OPENVM_SUB:
        return sub(values[node.a], values[node.b]);
    case CUBESUM_OPENVM_MUL:
        return mul(values[node.a], values[node.b]);
    case CUBESUM_OPENVM_NEG:
        return sub(zero, values[node.a]);
    default:
        return opening_of(self, claimed, openvm_column_of(&self->sample->airs[claimed->air_id], node),
                          node.offset);
    }
}

/* The numerators' claim plus mu times the denominators', but for eq of the rows. */
static value weigh_interactions(checker *self, size_t id, const value *values) {
    const cubesum_openvm_air *air = &self->sample->airs[id];
    unsigned bits = self->skip + rounds_of(self, id);
    value share = base_inverse(naive_integer(lifted_height(self, id) / self->sample->own[id].height)),
          sum = zero;
    for (const cubesum_openvm_interaction *each = air->interactions;
         each < air->interactions + air->interaction_count; each++) {
        value tuple = naive_integer(each->bus_index + 1u);
        for (size_t i = each->message_length; i-- > 0;)
            tuple = add(mul(tuple, self->beta), values[each->message[i]]);
        value place = eq_of_index(self->xi + bits, self->layers - bits, self->stacked >> bits);
        sum = add(sum, mul(place, add(mul(share, values[each->count]), mul(self->mu, tuple))));
        self->stacked += lifted_height(self, id);
    }
    return sum;
}

static value final_summand(checker *self, size_t place) {
    const cubesum_openvm_air_proof *claimed = self->proof->airs[place];
    const cubesum_openvm_air *air = &self->sample->airs[claimed->air_id];
    value *weights = weigh_rows(self, claimed->air_id), values[MOST_AIR_NODES];
    check_openings(self, claimed, weights);
    for (size_t i = 0; i < air->node_count; i++)
        values[i] = node_value(self, claimed, weights, values, air->nodes[i]);
    free(weights);
    value constraints = zero, of_constraints = zero, of_leaves = zero, scale = one;
    for (size_t i = air->constraint_count; i-- > 0;)
        constraints = add(mul(constraints, self->lambda), values[air->constraints[i]]);
    for (uint64_t vertex = 0; vertex < self->vertices; vertex++) {
        of_constraints =
            add(of_constraints, mul(self->at_challenge[vertex], lagrange(self, vertex, self->xi[0])));
        of_leaves =
            add(of_leaves, mul(self->at_challenge[vertex], eq_of_index(self->xi, self->skip, vertex)));
    }
    for (size_t round = 0; round < self->proof->round_count; round++) {
        value challenge = self->proof->r[1 + round];
        scale =
            mul(scale, round < rounds_of(self, claimed->air_id) ? eq(self->xi[self->skip + round], challenge)
                                                                : challenge);
    }
    of_constraints = mul(of_constraints, power(self->mu, 2 * self->proof->air_count + place));
    of_leaves = mul(of_leaves, power(self->mu, 2 * place));
    return mul(scale, add(mul(of_constraints, constraints),
                          mul(of_leaves, weigh_interactions(self, claimed->air_id, values))));
}

static void observe_openings(const checker *self, bool of_common_mains) {
    for (size_t place = 0; place < self->proof->air_count; place++) {
        const cubesum_openvm_air_proof *claimed = self->proof->airs[place];
        const cubesum_openvm_air *air = &self->sample->airs[claimed->air_id];
        size_t width = self->sample->own[claimed->air_id].width;
        for (size_t i = 0; i < width; i++)
            if ((i >= width - air->common_width) == of_common_mains)
                observe(self,
                        (value[]){opening_of(self, claimed, i, 0),
                                  air->need_rot ? opening_of(self, claimed, i, 1) : zero},
                        2);
    }
}

static void check_order(const checker *self) {
    size_t place = 0;
    for (uint64_t height = (uint64_t)1 << CUBESUM_MAX_VARIABLES; height > 0; height /= 2)
        for (size_t id = 0; id < self->sample->config.air_count; id++)
            if (self->sample->own[id].height == height)
                assert_true(place < self->proof->air_count && self->proof->airs[place++]->air_id == id);
    assert_int_equal(place, self->proof->air_count);
    assert_int_equal(self->proof->round_count, rounds_of(self, self->proof->airs[0]->air_id));
}

void naive_openvm_verify(const openvm_sample *sample, const cubesum_openvm_proof *proof) {
    checker self = {sample, proof, .skip = sample->config.l_skip,
                    .vertices = (uint64_t)1 << sample->config.l_skip};
    uint64_t witness;
    check_order(&self);
    EXPECT_OK(
        cubesum_transcript_create(&self.transcript, CUBESUM_BABYBEAR, CUBESUM_SPONGE_LEGACY, &test_error));
    EXPECT_OK(cubesum_transcript_set_state(self.transcript, &sample->sponge, &test_error));
    EXPECT_OK(
        cubesum_transcript_grind(self.transcript, &witness, sample->config.logup_pow_bits, &test_error));
    assert_int_equal(proof->logup_pow_witness, witness);
    self.alpha = draw(&self);
    self.beta = draw(&self);
    value leaves[2], expected = zero;
    follow_gkr(&self, leaves);
    follow_terms(&self, leaves);
    follow_rounds(&self);
    for (size_t place = 0; place < proof->air_count; place++)
        expected = add(expected, final_summand(&self, place));
    assert_value_equal(self.claim, expected);
    observe_openings(&self, true);
    observe_openings(&self, false);
    cubesum_sponge_state after = cubesum_transcript_state(self.transcript);
    assert_memory_equal(&after, &proof->sponge, sizeof after);
    cubesum_transcript_destroy(self.transcript);
}
