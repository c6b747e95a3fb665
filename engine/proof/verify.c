/* The verifier. Every size comes from the statement. */
#include "dialogue.h"
#include "engine/arguments.h"
#include "engine/fingerprint.h"
#include "engine/polynomial.h"
#include "format.h"
#include "instance.h"

static cubesum_status check_shape(const cubesum_statement *statement, const cubesum_proof *proof,
                                  cubesum_error *error) {
    if (proof->field != statement->field->id || proof->order != statement->order ||
        memcmp(proof->statement_digest, &statement->digest, sizeof(digest)) != 0)
        return REJECTED(error, "the proof is for another statement");
    if (proof->sum_count != statement->sum_count || proof->round_count != statement->round_count ||
        proof->round_coefficients != statement->round_coefficients ||
        proof->evaluation_count != statement->column_count)
        return REJECTED(error, "the proof does not have the sums, rounds and evaluations of the statement");
    for (size_t i = 0; i < statement->sum_count; i++) {
        const cubesum_value *claimed = statement->sums[i].equals;
        if (claimed && memcmp(claimed, &proof->sums[i], sizeof *claimed) != 0)
            return REJECTED(error, "the proof's sum %zu is not the one that the statement claims", i);
    }
    return CUBESUM_OK;
}

typedef struct verifier {
    const cubesum_statement *statement;
    const cubesum_proof *proof;
    element *weights, *evaluations, *constants, *slots;
    element challenges[CUBESUM_MAX_VARIABLES];
} verifier;

/* eq * (C - C(0) * pad) at the table's point, times the challenges beyond its variables. */
static element final_summand(const verifier *self, const statement_sum *sum) {
    const cubesum_statement *statement = self->statement;
    const field_ops *field = statement->field;
    const statement_table *table = &statement->tables[sum->table];
    bit_weights point[CUBESUM_MAX_VARIABLES];
    element scale = field->one;
    for (unsigned round = 0; round < table->variables; round++) {
        unsigned bit = bit_of_round(statement->order, table->variables, round);
        point[bit] = bit_weights_at(field, self->challenges[round]);
        if (sum->eq)
            scale =
                field->mul(scale, eq_coordinate(field, field->from_value(&sum->eq[bit]), point[bit].of[1]));
    }
    for (unsigned round = table->variables; round < statement->round_count; round++)
        scale = field->mul(scale, self->challenges[round]);
    program_constants(sum->program, self->constants, statement->publics, NULL);
    element value =
        program_evaluate(sum->program, self->slots, self->constants, self->evaluations + table->first_column);
    element at_zero = program_evaluate(sum->program, self->slots, self->constants, NULL);
    element pad = field->sub(field->one, weight_below(field, point, table->variables, table->height));
    return field->mul(scale, field->sub(value, field->mul(at_zero, pad)));
}

static cubesum_status replay(verifier *self, cubesum_value *challenges, cubesum_error *error) {
    const cubesum_statement *statement = self->statement;
    const cubesum_proof *proof = self->proof;
    const field_ops *field = statement->field;
    cubesum_transcript transcript;
    dialogue_open(&transcript, self->weights, field, proof);
    element claim = element_zero(), expected = element_zero();
    for (size_t i = 0; i < statement->sum_count; i++)
        claim = field->add(claim, field->mul(self->weights[i], field->from_value(&proof->sums[i])));
    for (size_t round = 0, count = statement->round_coefficients; round < statement->round_count; round++) {
        element polynomial[CUBESUM_MAX_ROUND_COEFFICIENTS];
        CUBESUM_TRY(read_values(field, polynomial, proof->rounds + round * count, count, "rounds", error));
        if (!element_equal(polynomial_boolean_sum(field, polynomial, count), claim))
            return REJECTED(error, "round %zu does not add up to the claim before it", round);
        challenges[round] = dialogue_round(&transcript, proof, round);
        self->challenges[round] = field->from_value(&challenges[round]);
        claim = polynomial_at(field, polynomial, count, self->challenges[round]);
    }
    CUBESUM_TRY(read_values(field, self->evaluations, proof->evaluations, statement->column_count,
                            "evaluations", error));
    for (size_t i = 0; i < statement->sum_count; i++)
        expected =
            field->add(expected, field->mul(self->weights[i], final_summand(self, &statement->sums[i])));
    return element_equal(claim, expected) ? CUBESUM_OK
                                          : REJECTED(error, "the last round does not match the evaluations");
}

static cubesum_status check_rounds(const cubesum_statement *statement, cubesum_value *challenges,
                                   const cubesum_proof *proof, const digest *binding, cubesum_error *error) {
    CUBESUM_TRY(check_shape(statement, proof, error));
    if (memcmp(proof->binding, binding, sizeof *binding) != 0)
        return REJECTED(error, "the proof is for other data");
    size_t constants = 0, slots = 0;
    for (size_t i = 0; i < statement->sum_count; i++) {
        constants = max_u64(constants, statement->sums[i].program->constant_count);
        slots = max_u64(slots, statement->sums[i].program->code.slots);
    }
    arena memory = {0};
    verifier self = {.statement = statement, .proof = proof};
    self.weights = ARENA_ARRAY(&memory, element, statement->sum_count);
    self.evaluations = ARENA_ARRAY(&memory, element, statement->column_count);
    self.constants = ARENA_ARRAY(&memory, element, constants);
    self.slots = ARENA_ARRAY(&memory, element, slots);
    cubesum_status status = self.slots ? replay(&self, challenges, error) : OUT_OF_MEMORY(error);
    arena_free(&memory);
    return status;
}

cubesum_status cubesum_verify_rounds(const cubesum_statement *statement, cubesum_value *challenges,
                                     const cubesum_proof *proof, const void *commitment,
                                     size_t commitment_bytes, cubesum_error *error) {
    digest binding;
    REQUIRE(challenges, error);
    REQUIRE(proof, error);
    CUBESUM_TRY(check_finished(statement, error));
    CUBESUM_TRY(commitment_binding(&binding, commitment, commitment_bytes, error));
    return check_rounds(statement, challenges, proof, &binding, error);
}

static cubesum_status check_evaluations(const cubesum_statement *statement, cubesum_session *session,
                                        cubesum_value *found, const cubesum_value *challenges,
                                        const cubesum_proof *proof, cubesum_error *error) {
    for (unsigned round = 0; round < statement->round_count; round++)
        CUBESUM_TRY(cubesum_session_bind(session, &challenges[round], error));
    for (size_t i = 0; i < statement->table_count; i++) {
        const statement_table *table = &statement->tables[i];
        CUBESUM_TRY(cubesum_session_evaluations(session, found, i, error));
        for (size_t index = 0; index < table->column_count; index++)
            if (memcmp(&found[index], &proof->evaluations[table->first_column + index], sizeof *found) != 0)
                return REJECTED(error, "table \"%s\": column %zu does not have the proof's evaluation",
                                table->name, index);
    }
    return CUBESUM_OK;
}

static cubesum_status check_proof(instance *job, const cubesum_proof *proof, const digest *binding,
                                  cubesum_error *error) {
    cubesum_value challenges[CUBESUM_MAX_VARIABLES];
    CUBESUM_TRY(check_rounds(job->statement, challenges, proof, binding, error));
    cubesum_value *found = ARENA_ARRAY(&job->memory, cubesum_value, job->statement->column_count);
    if (!found)
        return OUT_OF_MEMORY(error);
    cubesum_session *session;
    CUBESUM_TRY(instance_session(job, &session, false, error));
    cubesum_status status = check_evaluations(job->statement, session, found, challenges, proof, error);
    cubesum_session_destroy(session);
    return status;
}

cubesum_status instance_verify(instance *job, const cubesum_proof *proof, const digest *binding,
                               cubesum_error *error) {
    instance_begin_phase(job, "verify");
    return instance_end_phase(job, check_proof(job, proof, binding, error));
}

static cubesum_status load_and_verify(instance *job, const cubesum_proof *proof, cubesum_error *error) {
    digest binding;
    REQUIRE(proof, error);
    CUBESUM_TRY(check_shape(job->statement, proof, error));
    CUBESUM_TRY(instance_agree(job, fingerprint_bytes('V', proof->bytes, proof->byte_count), error));
    CUBESUM_TRY(instance_load(job, error));
    CUBESUM_TRY(instance_binding(job, &binding, error));
    return instance_verify(job, proof, &binding, error);
}

cubesum_status cubesum_verify(cubesum_context *context, const cubesum_statement *statement,
                              const cubesum_proof *proof, const cubesum_data *data, cubesum_error *error) {
    REQUIRE(context, error);
    instance job = {0};
    cubesum_error cause = {0};
    cubesum_status status = instance_plan(&job, context, statement, data, &cause);
    if (status == CUBESUM_OK)
        status = load_and_verify(&job, proof, &cause);
    return instance_finish(&job, status, &cause, error);
}
