#include "sumcheck.h"

#include "engine/base/arguments.h"
#include "engine/math/hypercube.h"
#include "engine/math/polynomial.h"
#include "engine/math/subgroup.h"

typedef struct round_verifier {
    channel *channel;
    const field_ops *field;
    const sumcheck_shape *part;
    const cubesum_sumcheck *messages;
    element *skip_message, *evaluations, *constants, *slots;
    element claim;
    element skip_weights[MAX_SKIP_POINTS];
} round_verifier;

/* A table's selectors and patterns at its final point. */
typedef struct bound_table {
    const sumcheck_table *shape;
    hypercube cube;
    row_pattern *patterns;
} bound_table;

static cubesum_status bind_table(const round_verifier *self, bound_table *table, arena *memory,
                                 cubesum_error *error) {
    const instance *claimed = self->channel->instance;
    table_patterns patterns = instance_patterns(claimed, &claimed->tables[table->shape->number]);
    hypercube *cube = &table->cube;
    *cube = hypercube_start(self->field, claimed->system->order, patterns.height, table->shape->variables);
    if (patterns.count > 0 && !(table->patterns = arena_take_unset(memory, patterns_bytes(&patterns), 1)))
        return OUT_OF_MEMORY(error);
    patterns_start(&patterns, table->patterns);
    if (self->part->skip) {
        patterns_bind_skip(table->patterns, patterns.count, cube, self->skip_weights, self->part->skip);
        hypercube_bind_skip(cube, self->skip_weights, self->part->skip);
    }
    while (cube->bound < cube->variables) {
        patterns_bind(table->patterns, patterns.count, cube, self->channel->challenges[cube->bound]);
        hypercube_bind(cube, self->channel->challenges[cube->bound]);
    }
    return CUBESUM_OK;
}

/* eq at the table's point, if the claim has one, times the challenges beyond its variables. */
static element final_scale(const round_verifier *self, const hypercube *cube, const element *eq) {
    const field_ops *field = self->field;
    const element *challenges = self->channel->challenges;
    unsigned skip = self->part->skip;
    element scale = field->one;
    if (eq && self->part->polynomial_count > 0) {
        element of_vertices[MAX_SKIP_POINTS];
        weights_of_fold(field, of_vertices, CUBESUM_LOW, hypercube_skipped(cube, eq, skip), skip);
        scale = field->dot(of_vertices, self->skip_weights, power_of_two(skip));
    }
    for (unsigned round = skip; eq && round < cube->variables; round++)
        scale = field->mul(scale, weights_eq(field, eq[bit_of_round(cube->order, cube->variables, round)],
                                             challenges[round]));
    for (unsigned round = cube->variables; round < skip + self->part->round_count; round++)
        scale = field->mul(scale, challenges[round]);
    return scale;
}

/* That, times C - C(0) * pad. */
static element final_summand(const round_verifier *self, const bound_table *table, size_t claim) {
    const hypercube *cube = &table->cube;
    const field_ops *field = self->field;
    const cubesum_program *program = self->channel->instance->system->claims[claim].program;
    const claim_inputs *drawn = &self->channel->claims[claim];
    element selectors[SELECTOR_COUNT];
    hypercube_selectors(cube, selectors);
    program_claim_constants(program, self->constants, drawn);
    program_inputs inputs = {self->evaluations + table->shape->first_evaluation, selectors,
                             table->shape->next_places, table->patterns};
    element value = program_evaluate(program, self->slots, self->constants, &inputs);
    element at_zero = program_claim_at_zero(program, self->slots, self->constants, drawn);
    element pad = field->sub(field->one, field->add(cube->below_last, cube->last));
    return field->mul(final_scale(self, cube, drawn->eq), field->sub(value, field->mul(at_zero, pad)));
}

static cubesum_status add_summands(const round_verifier *self, element *total, const sumcheck_table *table,
                                   cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    bound_table bound = {.shape = table};
    CUBESUM_TRY(bind_table(self, &bound, &memory, error));
    for (size_t i = table->first_claim; i < table->first_claim + table->claim_count; i++)
        *total =
            self->field->add(*total, self->field->mul(self->channel->batch_weights[i],
                                                      final_summand(self, &bound, self->part->claims[i])));
    return CUBESUM_OK;
}

/* Where the message is a quotient, its polynomial vanishes on the subgroup whatever it is. */
static cubesum_status replay_skip(round_verifier *self, cubesum_value *challenge, cubesum_error *error) {
    const field_ops *field = self->field;
    unsigned skip = self->part->skip;
    bool is_quotient = self->part->polynomial_count == 0;
    size_t count;
    const cubesum_value *message = proof_skip_message(self->messages, &count);
    CUBESUM_TRY(argument_values(field, self->skip_message, message, count, "skip", error));
    if (!is_quotient && !element_equal(subgroup_sum(field, self->skip_message, count, skip), self->claim))
        return REJECTED(error, "the skip's round does not add up to the claim before it");
    element at = channel_skip(self->channel);
    *challenge = field->to_value(at);
    self->claim = count > 0 ? polynomial_at(field, self->skip_message, count, at) : element_zero();
    if (is_quotient)
        self->claim = field->mul(self->claim, subgroup_vanishing(field, skip, at));
    subgroup_weights(field, self->skip_weights, skip, at);
    return CUBESUM_OK;
}

static const char *whose(const sumcheck_shape *part) { return part->skip ? " after the skip" : ""; }

static cubesum_status replay_round(round_verifier *self, cubesum_value *challenge, size_t round,
                                   cubesum_error *error) {
    const field_ops *field = self->field;
    size_t count = self->part->round_coefficients;
    element polynomial[CUBESUM_MAX_ROUND_COEFFICIENTS];
    CUBESUM_TRY(
        argument_values(field, polynomial, self->messages->rounds + round * count, count, "rounds", error));
    if (!element_equal(polynomial_boolean_sum(field, polynomial, count), self->claim))
        return REJECTED(error, "round %zu%s does not add up to the claim before it", round,
                        whose(self->part));
    element at = channel_round(self->channel, self->part, round);
    *challenge = field->to_value(at);
    self->claim = polynomial_at(field, polynomial, count, at);
    return CUBESUM_OK;
}

static cubesum_status replay(round_verifier *self, cubesum_value *challenges, cubesum_error *error) {
    const sumcheck_shape *part = self->part;
    const field_ops *field = self->field;
    self->claim = channel_begin_sumcheck(self->channel, part);
    if (part->skip)
        CUBESUM_TRY(replay_skip(self, challenges++, error));
    for (size_t round = 0; round < part->round_count; round++)
        CUBESUM_TRY(replay_round(self, &challenges[round], round, error));
    CUBESUM_TRY(argument_values(field, self->evaluations, self->messages->evaluations, part->evaluation_count,
                                "evaluations", error));
    channel_end_sumcheck(self->channel, part);
    element expected = element_zero();
    for (const sumcheck_table *table = part->tables; table < part->tables + part->table_count; table++)
        CUBESUM_TRY(add_summands(self, &expected, table, error));
    if (!element_equal(self->claim, expected))
        return REJECTED(error, "the last round%s does not match the evaluations", whose(part));
    return CUBESUM_OK;
}

cubesum_status sumcheck_verify(channel *from, cubesum_value *challenges, const sumcheck_shape *part,
                               cubesum_error *error) {
    const constraint_system *system = from->instance->system;
    size_t constants = 0, slots = 0;
    for (size_t i = 0; i < part->claim_count; i++) {
        const cubesum_program *program = system->claims[part->claims[i]].program;
        constants = max_u64(constants, program_constant_count(program));
        slots = max_u64(slots, program->code.slots);
    }
    round_verifier self = {from, system->field, part, .messages = proof_messages(from->proof, part)};
    self.skip_message = ARENA_ARRAY(from->memory, element, part->quotient_count + part->polynomial_count);
    self.evaluations = ARENA_ARRAY(from->memory, element, part->evaluation_count);
    self.constants = ARENA_ARRAY(from->memory, element, constants);
    self.slots = ARENA_ARRAY(from->memory, element, slots);
    return self.slots ? replay(&self, challenges, error) : OUT_OF_MEMORY(error);
}
