#include "dialogue.h"

#include "engine/polynomial.h"

/* Sixteen bits fit every field. */
static void observe_digest(cubesum_transcript *transcript, const uint8_t *bytes) {
    for (size_t i = 0; i < CUBESUM_DIGEST_BYTES; i += 2)
        transcript_observe_word(transcript, bytes[i] | (uint64_t)bytes[i + 1] << 8);
}

/* A doubling step's products do not wait for each other. */
static void draw_powers(dialogue *self, element *powers, size_t count) {
    const field_ops *field = self->statement->field;
    cubesum_value drawn = cubesum_transcript_sample_value(&self->transcript);
    element ratio = field->from_value(&drawn);
    powers[0] = field->one;
    for (size_t known = 1; known < count; known *= 2, ratio = field->mul(ratio, ratio))
        for (size_t i = known; i < min_u64(2 * known, count); i++)
            powers[i] = field->mul(powers[i - known], ratio);
}

cubesum_status dialogue_open(dialogue *self, arena *memory, const cubesum_statement *statement,
                             const cubesum_proof *proof, cubesum_error *error) {
    self->transcript = transcript_start(statement->field, CUBESUM_SPONGE_CURRENT);
    self->statement = statement;
    self->proof = proof;
    self->constraint_weights = ARENA_ARRAY(memory, element, statement->most_constraints);
    self->claim_weights = ARENA_ARRAY(memory, element, statement->claim_count);
    if (!self->claim_weights)
        return OUT_OF_MEMORY(error);
    observe_digest(&self->transcript, proof->statement_digest);
    observe_digest(&self->transcript, proof->binding);
    if (statement->most_constraints == 0)
        return CUBESUM_OK;
    draw_powers(self, self->constraint_weights, statement->most_constraints);
    for (unsigned round = 0; round < statement->round_count; round++)
        self->eq_rounds[round] = cubesum_transcript_sample_value(&self->transcript);
    return CUBESUM_OK;
}

void dialogue_eq_point(const dialogue *self, cubesum_value *point, const statement_table *table) {
    for (unsigned round = 0; round < table->variables; round++)
        point[bit_of_round(self->statement->order, table->variables, round)] = self->eq_rounds[round];
}

void dialogue_weigh_claims(dialogue *self) {
    transcript_observe_values(&self->transcript, self->proof->sums, self->proof->sum_count);
    draw_powers(self, self->claim_weights, self->statement->claim_count);
}

cubesum_value dialogue_round(dialogue *self, size_t round) {
    size_t count = self->proof->round_coefficients;
    transcript_observe_values(&self->transcript, self->proof->rounds + round * count, count);
    return cubesum_transcript_sample_value(&self->transcript);
}
