/* The prover: one more caller of the session. */
#include "dialogue.h"
#include "engine/arguments.h"
#include "engine/clock.h"
#include "format.h"
#include "instance.h"

#include <inttypes.h>

typedef struct value_text {
    char text[CUBESUM_MAX_COEFFICIENTS * 22 + 1];
} value_text;

static value_text describe(const field_ops *field, const cubesum_value *value) {
    value_text shown;
    char *at = shown.text;
    for (unsigned k = 0; k < field->info.degree; k++)
        at += sprintf(at, "%s%" PRIu64, k ? ", " : "", value->coefficients[k]);
    return shown;
}

static cubesum_status take_sums(const cubesum_statement *statement, cubesum_value *sums,
                                const cubesum_session *session, cubesum_error *error) {
    for (size_t i = 0; i < statement->sum_count; i++) {
        const statement_sum *sum = &statement->sums[i];
        const statement_table *table = &statement->tables[sum->table];
        CUBESUM_TRY(cubesum_session_sum(session, &sums[i], i, error));
        if (sum->equals && memcmp(sum->equals, &sums[i], sizeof *sums) != 0)
            return REJECTED(error, "table \"%s\", sum %zu: the claim is false: the sum is [%s], not [%s]",
                            table->name, i - table->first_sum, describe(statement->field, &sums[i]).text,
                            describe(statement->field, sum->equals).text);
    }
    return CUBESUM_OK;
}

/* A claim that has run out of variables is multiplied by each later one, so its polynomial is a multiple of
 * X. The challenges that it has met that way are kept in its weight. */
static cubesum_status batch_round(const cubesum_statement *statement, cubesum_value *message,
                                  const cubesum_session *session, const element *weights,
                                  cubesum_error *error) {
    const field_ops *field = statement->field;
    element batched[CUBESUM_MAX_ROUND_COEFFICIENTS] = {0};
    for (size_t i = 0; i < statement->sum_count; i++) {
        cubesum_value own[CUBESUM_MAX_ROUND_COEFFICIENTS];
        size_t count;
        CUBESUM_TRY(cubesum_session_polynomial(session, own, &count, i, error));
        if (count == 0) {
            count = 2;
            own[0] = (cubesum_value){{0}};
            CUBESUM_TRY(cubesum_session_sum(session, &own[1], i, error));
        }
        for (size_t k = 0; k < count; k++)
            batched[k] = field->add(batched[k], field->mul(weights[i], field->from_value(&own[k])));
    }
    for (size_t k = 0; k < statement->round_coefficients; k++)
        message[k] = field->to_value(batched[k]);
    return CUBESUM_OK;
}

static cubesum_status play(const cubesum_statement *statement, owned_proof *proof, cubesum_session *session,
                           element *weights, cubesum_error *error) {
    const field_ops *field = statement->field;
    cubesum_transcript transcript;
    CUBESUM_TRY(take_sums(statement, proof->sums, session, error));
    dialogue_open(&transcript, weights, field, &proof->view);
    for (size_t round = 0; round < statement->round_count; round++) {
        cubesum_value *message = proof->rounds + round * statement->round_coefficients;
        CUBESUM_TRY(batch_round(statement, message, session, weights, error));
        cubesum_value challenge = dialogue_round(&transcript, &proof->view, round);
        CUBESUM_TRY(cubesum_session_bind(session, &challenge, error));
        for (size_t i = 0; i < statement->sum_count; i++)
            if (round >= statement->tables[statement->sums[i].table].variables)
                weights[i] = field->mul(weights[i], field->from_value(&challenge));
    }
    for (size_t i = 0; i < statement->table_count; i++)
        CUBESUM_TRY(cubesum_session_evaluations(
            session, proof->evaluations + statement->tables[i].first_column, i, error));
    proof_encode(proof);
    return CUBESUM_OK;
}

cubesum_status instance_prove(instance *job, cubesum_proof **proof, const digest *binding,
                              cubesum_error *error) {
    element *weights = ARENA_ARRAY(&job->memory, element, job->statement->sum_count);
    owned_proof *made = weights ? proof_allocate(job->statement, binding) : NULL;
    if (!made)
        return OUT_OF_MEMORY(error);
    cubesum_session *session = NULL;
    instance_begin_phase(job, "prove");
    cubesum_status status = instance_session(job, &session, true, error);
    if (status == CUBESUM_OK)
        status = play(job->statement, made, session, weights, error);
    cubesum_session_destroy(session);
    if (status == CUBESUM_OK)
        *proof = &made->view;
    else
        cubesum_proof_destroy(&made->view);
    return instance_end_phase(job, status);
}

static cubesum_status load_and_prove(instance *job, cubesum_proof **proof, cubesum_error *error) {
    digest binding;
    double mark = 0;
    lap_ms(&mark);
    CUBESUM_TRY(instance_agree(job, 'P', error));
    CUBESUM_TRY(instance_load(job, error));
    double load_ms = lap_ms(&mark);
    CUBESUM_TRY(instance_binding(job, &binding, error));
    double bind_ms = lap_ms(&mark);
    CUBESUM_TRY(instance_prove(job, proof, &binding, error));
    (*proof)->load_ms = load_ms;
    (*proof)->bind_ms = bind_ms;
    (*proof)->prove_ms = lap_ms(&mark);
    return CUBESUM_OK;
}

cubesum_status cubesum_prove(cubesum_context *context, cubesum_proof **proof,
                             const cubesum_statement *statement, const cubesum_data *data,
                             cubesum_error *error) {
    REQUIRE(proof, error);
    *proof = NULL;
    REQUIRE(context, error);
    instance job = {0};
    cubesum_error cause = {0};
    cubesum_status status = instance_plan(&job, context, statement, data, &cause);
    if (status == CUBESUM_OK)
        status = load_and_prove(&job, proof, &cause);
    status = instance_finish(&job, status, &cause, error);
    if (status != CUBESUM_OK) {
        cubesum_proof_destroy(*proof);
        *proof = NULL;
    }
    return status;
}
