#include "prover.h"

#include "check.h"
#include "engine/base/fingerprint.h"
#include "engine/statement/soundness.h"
#include "engine/verifier/verifier.h"
#include "kernels/base/clock.h"
#include "keygen.h"
#include "phases.h"
#include "residence.h"

const char *const stage_names[STAGES] = {"load", "bind", "prove", "check"};

static void begin_stage(stage_gate gate, stage next, double *mark) {
    if (gate.pass)
        gate.pass(gate.user, next);
    clock_lap_ms(mark);
}

/* It verifies if the state has a proof already. */
static cubesum_status run_stages(proof_state *state, proof_plan *plan, prover_times *times, stage_gate gate,
                                 const cubesum_statement *statement, const cubesum_data *data,
                                 cubesum_error *error) {
    const cubesum_proof *given = state->proof;
    planner here = {&state->memory, .machine = context_machine(state->context)};
    proof_inputs inputs;
    CUBESUM_TRY(inputs_read(&inputs, &here, statement, data, error));
    CUBESUM_TRY(soundness_check(inputs.instance, inputs_commitments(&inputs), statement->min_bits, error));
    times->soundness_bits = soundness_bits(inputs.instance, inputs_commitments(&inputs));
    if (given) {
        CUBESUM_TRY(verifier_check_claims(inputs.instance, given, inputs.data.commitment != NULL, error));
        inputs.layout = proof_layout_in(inputs.instance, given);
    }
    proof_job job = {&inputs, given ? phases_of_verifying : phases_of_proving};
    double mark = 0;
    begin_stage(gate, STAGE_LOAD, &mark);
    CUBESUM_TRY(residence_load(state->context, plan, job,
                               given ? fingerprint_bytes('V', given->bytes, given->byte_count) : 'P', error));
    times->stage_ms[STAGE_LOAD] = clock_lap_ms(&mark);
    for (stage which = STAGE_BIND; which < STAGES; which++) {
        begin_stage(gate, which, &mark);
        CUBESUM_TRY(proof_plan_run(plan, state, which, error));
        times->stage_ms[which] = clock_lap_ms(&mark);
        activity_times parts = activity_take_times(state->context, times->stage_ms[which]);
        times->waited_ms += parts.ms[ACTIVITY_WAITING];
        if (which == STAGE_PROVE)
            times->proving = parts;
    }
    return CUBESUM_OK;
}

static cubesum_status run(cubesum_context *context, const cubesum_proof *given, cubesum_proof **made,
                          prover_times *times, stage_gate gate, const cubesum_statement *statement,
                          const cubesum_data *data, cubesum_error *error) {
    proof_plan plan = {0};
    proof_state state = {context, &plan.inputs, .proof = given};
    cubesum_error cause = {0};
    cubesum_status status = given || made ? run_stages(&state, &plan, times, gate, statement, data, &cause)
                                          : INVALID(&cause, "proof is NULL");
    proof_plan_close(&plan);
    arena_free(&state.memory);
    status = context_conclude(context, status, &cause, error);
    if (made && status == CUBESUM_OK)
        *made = &state.made->view;
    else if (state.made)
        cubesum_proof_destroy(&state.made->view);
    return status;
}

cubesum_status prover_prove(cubesum_context *context, cubesum_proof **proof, prover_times *times,
                            stage_gate gate, const cubesum_statement *statement, const cubesum_data *data,
                            cubesum_error *error) {
    REQUIRE(proof, error);
    *proof = NULL;
    REQUIRE(context, error);
    cubesum_error cause;
    cubesum_status status = run(context, NULL, proof, times, gate, statement, data, &cause);
    if (status == CUBESUM_REJECTED && statement->system.lookup_count > 0)
        status = check_explain(context, cubesum_check(context, statement, data, &cause), &cause);
    if (status != CUBESUM_OK && error)
        *error = cause;
    context_end_job(context);
    return status;
}

cubesum_status prover_unstreamed_bytes(size_t *bytes, machine rank, const cubesum_statement *statement,
                                       const cubesum_data *data, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    SCOPED(proof_plan_close) proof_plan plan = {0};
    proof_inputs inputs;
    rank.memory_limit = SIZE_MAX;
    CUBESUM_TRY(inputs_read(&inputs, &(planner){&memory, .machine = rank}, statement, data, error));
    CUBESUM_TRY(proof_plan_make(&plan, (proof_job){&inputs, phases_of_proving}, rank, SIZE_MAX, error));
    *bytes = plan.peak_bytes;
    return CUBESUM_OK;
}

cubesum_status cubesum_prove(cubesum_context *context, cubesum_proof **proof,
                             const cubesum_statement *statement, const cubesum_data *data,
                             cubesum_error *error) {
    return prover_prove(context, proof, &(prover_times){0}, (stage_gate){0}, statement, data, error);
}

cubesum_status cubesum_verify(cubesum_context *context, const cubesum_statement *statement,
                              const cubesum_proof *proof, const cubesum_data *data, cubesum_error *error) {
    REQUIRE(context, error);
    if (proof && inputs_are_committed(statement, data))
        return keygen_verify(context, statement, proof, data, error);
    return run(context, proof, NULL, &(prover_times){0}, (stage_gate){0}, statement, data, error);
}
