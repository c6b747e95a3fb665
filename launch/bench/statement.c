/* Timing a statement's proof. A commitment is part of that. Without one, hashing the data is not timed, so a
 * binding of zeros stands in for it. */
#include "engine/prover/phases.h"
#include "subjects.h"

static cubesum_status prove(const bench_setup *job, bench_output *made, cubesum_error *error) {
    proof_state state = {job->context, .inputs = &job->plan.inputs};
    cubesum_status status = proof_plan_run(&job->plan, &state, STAGE_PROVE, error);
    made->proof = state.made ? &state.made->view : NULL;
    made->keyed = state.keyed;
    made->keyed.fixed.totals = NULL;
    arena_free(&state.memory);
    return status;
}

static cubesum_status verify(const bench_setup *job, const bench_output *made, cubesum_error *error) {
    proof_state state = {job->context, &job->plan.inputs, made->proof, .keyed = made->keyed};
    cubesum_status status = proof_plan_run(&job->plan, &state, STAGE_CHECK, error);
    arena_free(&state.memory);
    return status;
}

const subject statement_subject = {phases_of_proving, prove, verify, NULL};
