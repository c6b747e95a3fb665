/* The phase that checks a proof's rounds, and then its evaluations against the tables. */
#include "engine/verifier/verifier.h"
#include "sessions.h"

static cubesum_status compare_table(const trace_view *table, const element *found,
                                    const cubesum_value *claimed, cubesum_error *error) {
    const field_ops *field = table->trace->field;
    for (uint32_t index = 0; index < table->trace->column_count; index++) {
        uint32_t next = table->next_places[index];
        bool is_same = element_equal(found[index], field->from_value(&claimed[index]));
        if (!is_same || (next && !element_equal(found[next], field->from_value(&claimed[next]))))
            return REJECTED(error, "table \"%s\": %scolumn %u does not have the proof's evaluation",
                            table->trace->name, is_same ? "the next row of " : "", index);
    }
    return CUBESUM_OK;
}

static cubesum_status compare(const sumcheck_shape *part, cubesum_session *session,
                              const cubesum_value *challenges, const cubesum_value *claimed,
                              cubesum_error *error) {
    for (unsigned i = 0; i < cubesum_session_rounds(session); i++)
        CUBESUM_TRY(cubesum_session_bind(session, &challenges[i], error));
    for (size_t i = 0; i < part->table_count; i++)
        CUBESUM_TRY(compare_table(&session->plan->tables[i].view, session_final_values(session, i),
                                  claimed + part->tables[i].first_evaluation, error));
    return CUBESUM_OK;
}

cubesum_status evaluations_check(proof_state *state, const void *schedule, cubesum_error *error) {
    const proof_layout *layout = state->inputs->layout;
    cubesum_value challenges[CUBESUM_MAX_CHALLENGES];
    CUBESUM_TRY(
        verifier_check_rounds(state->inputs->instance, challenges, state->proof, &state->binding, error));
    FOR_EACH_SUMCHECK(part, layout) {
        cubesum_session *session;
        CUBESUM_TRY(sessions_open(state->context, &session, schedule, part, &(session_inputs){0}, error));
        cubesum_status status = compare(part, session, challenges + verifier_first_challenge(layout, part),
                                        proof_messages(state->proof, part)->evaluations, error);
        session_close(session);
        CUBESUM_TRY(status);
    }
    return CUBESUM_OK;
}
