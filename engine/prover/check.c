#include "check.h"

#include "phases.h"
#include "residence.h"

cubesum_status check_inputs(cubesum_context *context, const proof_inputs *inputs, cubesum_error *error) {
    SCOPED(proof_plan_close) proof_plan plan = {0};
    CUBESUM_TRY(residence_load(context, &plan, (proof_job){inputs, phases_of_checking}, 'C', error));
    proof_state state = {context, .inputs = &plan.inputs};
    cubesum_status status = proof_plan_run(&plan, &state, STAGE_PROVE, error);
    arena_free(&state.memory);
    return status;
}

cubesum_status cubesum_check(cubesum_context *context, const cubesum_statement *statement,
                             const cubesum_data *data, cubesum_error *error) {
    REQUIRE(context, error);
    SCOPED(arena_free) arena memory = {0};
    proof_inputs inputs;
    cubesum_error cause = {0};
    cubesum_status status = inputs_read(&inputs, &(planner){&memory, .machine = context_machine(context)},
                                        statement, data, &cause);
    if (status == CUBESUM_OK)
        status = check_inputs(context, &inputs, &cause);
    return context_conclude(context, status, &cause, error);
}

cubesum_status check_explain(const cubesum_context *context, cubesum_status checked, cubesum_error *error) {
    if (checked == CUBESUM_OK)
        return FAULTY_MACHINE(error, "the claims fail in a proof and hold on a second look");
    if (checked != CUBESUM_FAILED || context->comm->is_broken)
        return checked;
    error_prefix(CUBESUM_REJECTED, error, "a claim is false, and the search for it failed");
    return error_shared(CUBESUM_REJECTED, error);
}
