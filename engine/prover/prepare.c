#include "prepare.h"

#include "engine/statement/statement.h"
#include "phases.h"
#include "prover.h"

/* All is asked for before any is awaited, so that it compiles side by side. */
cubesum_status prepare_jobs(cubesum_context *context, const proof_job *jobs, size_t count,
                            cubesum_error *error) {
    machine unlimited = context_machine(context);
    unlimited.memory_limit = SIZE_MAX;
    if (!unlimited.is_gpu || count == 0)
        return CUBESUM_OK;
    SCOPED(proof_plan_close) proof_plan plan = {0};
    CUBESUM_TRY(proof_plan_make(&plan, *jobs, unlimited, SIZE_MAX, error));
    context_expect_code(context, plan.code, true);
    CUBESUM_TRY(prepare_jobs(context, jobs + 1, count - 1, error));
    return context_await_code(context, plan.code, error);
}

cubesum_status prepare_for_data(cubesum_context *context, const cubesum_statement *statement,
                                const cubesum_data *data, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    proof_inputs inputs;
    CUBESUM_TRY(inputs_read(&inputs, &(planner){&memory, .machine = context_machine(context)}, statement,
                            data, error));
    return prepare_jobs(context, &(proof_job){&inputs, phases_of_proving}, 1, error);
}

/* The data will tell whether there is a commitment, on which the skip may depend. */
cubesum_status cubesum_statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                         cubesum_error *error) {
    REQUIRE(context, error);
    CUBESUM_TRY(statement_check_finished(statement, error));
    SCOPED(arena_free) arena memory = {0};
    cubesum_data data;
    proof_inputs inputs[2];
    CUBESUM_TRY(inputs_make_up_data(&data, &memory, &statement->system, error));
    CUBESUM_TRY(inputs_read(inputs, &(planner){&memory, .machine = context_machine(context)}, statement,
                            &data, error));
    inputs[1] = inputs[0];
    inputs[1].layout = skip_layout_to_prove(&statement->instance, true);
    proof_job jobs[] = {{&inputs[0], phases_of_proving}, {&inputs[1], phases_of_proving}};
    return prepare_jobs(context, jobs, statement->system.has_witness ? 1 : 2, error);
}
