#include "phases.h"

#include "committed_phases.h"
#include "engine/commit/binding.h"
#include "engine/logup/counts.h"
#include "engine/logup/logup.h"
#include "engine/verifier/keyed.h"
#include "sessions.h"

static cubesum_status plan_binding(void *schedule, planner *total, const proof_inputs *inputs,
                                   cubesum_error *error) {
    return binding_plan_make(schedule, total, &inputs->data, inputs->traces,
                             inputs->instance->system->table_count, error);
}

static cubesum_status bind(proof_state *state, const void *schedule, cubesum_error *error) {
    return binding_find(state->context, schedule, &state->binding, error);
}

static cubesum_status open_proof(proof_state *state, const void *schedule, cubesum_error *error) {
    (void)schedule;
    const proof_inputs *inputs = state->inputs;
    state->made = is_committed(inputs)
                      ? proof_allocate_committed(&state->keyed, inputs->layout, &state->binding)
                      : proof_allocate(inputs->instance, inputs->layout, &state->binding);
    if (!state->made)
        return OUT_OF_MEMORY(error);
    state->proof = &state->made->view;
    return channel_open(&state->channel, &state->memory, inputs->instance, state->proof, error);
}

static cubesum_status plan_lookups(void *schedule, planner *total, const proof_inputs *inputs,
                                   cubesum_error *error) {
    return logup_plan_forest(schedule, total, inputs->instance, inputs->placed, error);
}

static cubesum_status prove_lookups(proof_state *state, const void *schedule, cubesum_error *error) {
    return logup_prove(state->context, schedule, &state->channel, state->made, error);
}

static cubesum_status encode(proof_state *state, const void *schedule, cubesum_error *error) {
    (void)schedule, (void)error;
    proof_encode(state->made);
    return CUBESUM_OK;
}

/* Verifies as another would, but for hashing the tables again. A claim is called false only once the sum that
 * was found is proved. */
static cubesum_status check_own_proof(proof_state *state, const void *schedule, cubesum_error *error) {
    cubesum_status status = is_committed(state->inputs) ? keyed_verify(&state->keyed, state->proof, error)
                                                        : evaluations_check(state, schedule, error);
    if (status != CUBESUM_REJECTED)
        return status == CUBESUM_OK ? inputs_check_sums(state->inputs, state->proof->sums, error) : status;
    error_prefix(CUBESUM_FAILED, error, "the proof fails its own check, so " FAULT_CAUSES);
    return CUBESUM_FAILED;
}

static cubesum_status plan_counts(void *schedule, planner *total, const proof_inputs *inputs,
                                  cubesum_error *error) {
    return counts_plan_make(schedule, total, inputs->instance, inputs->placed, false, error);
}

static cubesum_status check_counts(proof_state *state, const void *schedule, cubesum_error *error) {
    return counts_verify(state->context, schedule, state->inputs->instance, NULL, NULL, error);
}

static bool is_plain(const proof_inputs *inputs) { return !is_committed(inputs); }

const phase phases_binding = {"tables", STAGE_BIND, sizeof(binding_plan), plan_binding, bind, is_plain};

const phase phases_check = {"evaluations", STAGE_CHECK, sizeof(sessions_plan), sessions_plan_evaluations,
                            .run = evaluations_check};

const phase *const phases_of_proving[] = {
    &phases_binding,
    &phase_of_counting,
    &phase_of_digits,
    &phase_of_fixed_columns,
    &phase_of_key,
    &phase_of_witness,
    &(const phase){"open", STAGE_PROVE, .run = open_proof},
    &(const phase){"lookups", STAGE_PROVE, sizeof(logup_plan), plan_lookups, prove_lookups, has_lookups},
    &(const phase){"sumchecks", STAGE_PROVE, sizeof(sessions_plan), sessions_plan_claims, .run = batch_prove},
    &phase_of_openings,
    &(const phase){"encode", STAGE_PROVE, .run = encode},
    &(const phase){"evaluations", STAGE_CHECK, sizeof(sessions_plan), sessions_plan_evaluations,
                   check_own_proof, is_plain},
    &(const phase){"verifier", STAGE_CHECK, .run = check_own_proof, is_committed},
    NULL,
};

const phase *const phases_of_verifying[] = {
    &phases_binding,
    &phases_check,
    &(const phase){"counts", STAGE_CHECK, sizeof(counts_plan), plan_counts, check_counts, has_lookups},
    NULL,
};

const phase *const phases_of_key[] = {&phase_of_fixed_columns, &phase_of_key, NULL};
