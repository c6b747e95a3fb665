#include "channel.h"

#include "engine/base/arguments.h"
#include "engine/math/weights.h"
#include "tree_hash.h"

static unsigned variables_of_claim(const instance *claimed, size_t claim) {
    return claimed->tables[claimed->system->claims[claim].table].variables;
}

/* A table that a skip pads has zeros for the variables that it gains. */
static element *new_eq_point(arena *memory, unsigned variables, unsigned skip) {
    return ARENA_ARRAY(memory, element, max_u64(variables, skip));
}

cubesum_status channel_start_claims(claim_inputs **claims, arena *memory, const instance *claimed,
                                    unsigned skip, cubesum_error *error) {
    const constraint_system *system = claimed->system;
    ARENA_TRY(*claims, memory, system->claim_count, error);
    for (size_t i = 0; i < system->claim_count; i++) {
        const air_claim *claim = &system->claims[i];
        (*claims)[i] = (claim_inputs){claimed->publics, .planned = claimed->planned[i]};
        if (claim->kind != CLAIM_SUM || !claim->has_eq)
            continue;
        unsigned variables = variables_of_claim(claimed, i);
        element *eq = new_eq_point(memory, variables, skip);
        if (!((*claims)[i].eq = eq))
            return OUT_OF_MEMORY(error);
        CUBESUM_TRY(argument_values(system->field, eq, claimed->sums[claim->sum].eq, variables, "eq", error));
    }
    return CUBESUM_OK;
}

static void observe_header(cubesum_transcript *transcript, const cubesum_proof *proof, cubesum_hash hash) {
    bool is_committed = proof->version == COMMITTED_VERSION;
    transcript_observe_digest(transcript, CUBESUM_SHA256, proof->statement_digest);
    transcript_observe_digest(transcript, is_committed ? hash : CUBESUM_SHA256, proof->binding);
    if (proof->version > FIRST_VERSION)
        transcript_observe_word(transcript, proof->version);
    if (is_committed)
        transcript_observe_word(transcript, proof_skip(proof));
    for (size_t i = 0; i < proof->table_count; i++)
        transcript_observe_number(transcript, proof->heights[i]);
    transcript_observe_values(transcript, proof->publics, proof->public_count);
}

cubesum_status channel_open(channel *self, arena *memory, const instance *claimed, const cubesum_proof *proof,
                            cubesum_error *error) {
    const constraint_system *system = claimed->system;
    *self = (channel){transcript_start(system->field, CUBESUM_SPONGE_DEFAULT), memory, claimed,
                      .layout = proof_layout_in(claimed, proof), .proof = proof};
    CUBESUM_TRY(channel_start_claims(&self->claims, memory, claimed, layout_skip(self->layout), error));
    ARENA_TRY(self->sums, memory, system->claim_count, error);
    ARENA_TRY(self->batch_weights, memory, system->claim_count, error);
    observe_header(&self->transcript, proof, system->hash);
    return CUBESUM_OK;
}

cubesum_status channel_set_claim(channel *self, size_t claim, const element *weights,
                                 const element *coordinates, cubesum_error *error) {
    unsigned variables = variables_of_claim(self->instance, claim);
    element *eq = new_eq_point(self->memory, variables, layout_skip(self->layout));
    if (!eq)
        return OUT_OF_MEMORY(error);
    for (unsigned round = 0; round < variables; round++)
        eq[bit_of_round(self->instance->system->order, variables, round)] = coordinates[round];
    self->claims[claim].weights = weights;
    self->claims[claim].eq = eq;
    return CUBESUM_OK;
}

cubesum_status channel_draw_zerochecks(channel *self, cubesum_error *error) {
    const constraint_system *system = self->instance->system;
    if (self->instance->most_constraints == 0)
        return CUBESUM_OK;
    element *weights;
    ARENA_TRY(weights, self->memory, self->instance->most_constraints, error);
    weights_of_powers(system->field, weights, transcript_sample_element(&self->transcript),
                      self->instance->most_constraints);
    const sumcheck_shape *part = layout_first_sumcheck(self->layout);
    element point[CUBESUM_MAX_VARIABLES] = {0};
    for (unsigned round = layout_variables_without_eq(self->layout); round < part->skip + part->round_count;
         round++)
        point[round] = transcript_sample_element(&self->transcript);
    for (size_t i = 0; i < system->claim_count; i++)
        if (system->claims[i].kind == CLAIM_ZERO)
            CUBESUM_TRY(channel_set_claim(self, i, weights, point, error));
    return CUBESUM_OK;
}

element channel_begin_sumcheck(channel *self, const sumcheck_shape *part) {
    const constraint_system *system = self->instance->system;
    for (size_t i = 0; i < part->claim_count; i++) {
        const air_claim *claim = &system->claims[part->claims[i]];
        if (claim->kind != CLAIM_SUM)
            continue;
        self->sums[part->claims[i]] = system->field->from_value(&self->proof->sums[claim->sum]);
        transcript_observe_values(&self->transcript, &self->proof->sums[claim->sum], 1);
    }
    weights_of_powers(system->field, self->batch_weights, transcript_sample_element(&self->transcript),
                      part->claim_count);
    element total = element_zero();
    for (size_t i = 0; i < part->claim_count; i++)
        total = system->field->add(total,
                                   system->field->mul(self->batch_weights[i], self->sums[part->claims[i]]));
    return total;
}

element channel_skip(channel *self) {
    size_t count;
    const cubesum_value *message = proof_skip_message(self->proof->skipping, &count);
    transcript_observe_values(&self->transcript, message, count);
    return self->challenges[0] = transcript_sample_element(&self->transcript);
}

element channel_round(channel *self, const sumcheck_shape *part, size_t round) {
    size_t count = part->round_coefficients;
    transcript_observe_values(&self->transcript, proof_messages(self->proof, part)->rounds + round * count,
                              count);
    return self->challenges[part->skip + round] = transcript_sample_element(&self->transcript);
}

void channel_end_sumcheck(channel *self, const sumcheck_shape *part) {
    if (part->skip && self->layout->sumchecks[ORDINARY].claim_count > 0)
        transcript_observe_values(&self->transcript, self->proof->skipping->evaluations,
                                  part->evaluation_count);
}
