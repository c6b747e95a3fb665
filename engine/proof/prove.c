/* The prover: one more caller of the session. */
#include "dialogue.h"
#include "engine/arguments.h"
#include "engine/clock.h"
#include "engine/expression/explain.h"
#include "engine/lookups/lookups.h"
#include "format.h"
#include "instance.h"

/* A failing constraint is reported before a false sum, as some schedules find it before there are sums. */
static cubesum_status take_sums(const cubesum_statement *statement, cubesum_value *sums,
                                cubesum_session *session, cubesum_error *error) {
    for (size_t i = 0; i < statement->claim_count; i++) {
        const statement_sum *sum = statement->claims[i].sum;
        const statement_table *table = &statement->tables[statement->claims[i].table];
        if (!sum)
            continue;
        size_t index = (size_t)(sum - statement->sums);
        CUBESUM_TRY(cubesum_session_sum(session, &sums[index], i, error));
        if (!sum->equals || memcmp(sum->equals, &sums[index], sizeof *sums) == 0)
            continue;
        if (statement->most_constraints > 0)
            CUBESUM_TRY(session_diagnose(session, error));
        return REJECTED(error, "table \"%s\", sum %zu: the claim is false: the sum is %s, not %s",
                        table->name, index - table->first_sum,
                        describe_value(statement->field, &sums[index], false).text,
                        describe_value(statement->field, sum->equals, false).text);
    }
    return CUBESUM_OK;
}

static cubesum_status check_leaf_claims(const dialogue *talk, const cubesum_session *session,
                                        cubesum_error *error) {
    for (size_t i = 0; i < talk->statement->claim_count; i++)
        if (talk->statement->claims[i].kind == CLAIM_LEAVES &&
            !element_equal(session->claims[i]->sum, talk->claims[i].sum))
            return FAULTY_MACHINE(error, "the lookups' leaves do not match their table");
    return CUBESUM_OK;
}

/* A claim that has run out of variables is multiplied by each later one, so its polynomial is a multiple of
 * X. The challenges that it has met that way are kept in its weight. */
static cubesum_status batch_round(const cubesum_statement *statement, cubesum_value *message,
                                  const cubesum_session *session, const element *weights,
                                  cubesum_error *error) {
    const field_ops *field = statement->field;
    element batched[CUBESUM_MAX_ROUND_COEFFICIENTS] = {0};
    for (size_t i = 0; i < statement->claim_count; i++) {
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
    field->to_values(message, batched, statement->round_coefficients);
    return CUBESUM_OK;
}

static cubesum_status play(instance *job, owned_proof *proof, cubesum_session **session,
                           cubesum_error *error) {
    const cubesum_statement *statement = job->statement;
    const field_ops *field = statement->field;
    dialogue talk;
    CUBESUM_TRY(dialogue_open(&talk, &job->memory, statement, &proof->view, error));
    if (statement->bus_count > 0)
        CUBESUM_TRY(lookups_prove(job, &talk, proof, error));
    CUBESUM_TRY(dialogue_draw_zerochecks(&talk, error));
    CUBESUM_TRY(instance_session(job, session, &talk, PURPOSE_SUMCHECK, error));
    CUBESUM_TRY(check_leaf_claims(&talk, *session, error));
    CUBESUM_TRY(take_sums(statement, proof->sums, *session, error));
    dialogue_weigh_claims(&talk);
    element *weights = talk.claim_weights;
    for (size_t round = 0; round < statement->round_count; round++) {
        cubesum_value *message = proof->rounds + round * statement->round_coefficients;
        CUBESUM_TRY(batch_round(statement, message, *session, weights, error));
        cubesum_value challenge = dialogue_round(&talk, round);
        CUBESUM_TRY(cubesum_session_bind(*session, &challenge, error));
        for (size_t i = 0; i < statement->claim_count; i++)
            if (round >= statement->tables[statement->claims[i].table].variables)
                weights[i] = field->mul(weights[i], field->from_value(&challenge));
    }
    CUBESUM_TRY(instance_evaluations(job, proof->evaluations, *session, error));
    proof_encode(proof);
    return CUBESUM_OK;
}

cubesum_status instance_prove(instance *job, cubesum_proof **proof, const digest *binding,
                              cubesum_error *error) {
    owned_proof *made = proof_allocate(job->statement, binding);
    if (!made)
        return OUT_OF_MEMORY(error);
    cubesum_session *session = NULL;
    instance_begin_phase(job, "prove");
    cubesum_status status = play(job, made, &session, error);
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
