#include "committed_phases.h"

#include "engine/commit/opening_prover.h"
#include "engine/logup/counting.h"
#include "engine/logup/counts.h"
#include "engine/logup/digits.h"
#include "engine/verifier/keyed.h"

static bool has_counted_columns(const proof_inputs *inputs) {
    return inputs->instance->system->has_counted_columns;
}

static cubesum_status plan_counting(void *schedule, planner *total, const proof_inputs *inputs,
                                    cubesum_error *error) {
    return counting_plan_make(schedule, total, inputs->instance, inputs->placed, error);
}

static cubesum_status count_uses(proof_state *state, const void *schedule, cubesum_error *error) {
    return counting_fill(state->context, schedule, error);
}

static cubesum_status plan_digits(void *schedule, planner *total, const proof_inputs *inputs,
                                  cubesum_error *error) {
    return digits_plan_make(schedule, total, inputs->instance, inputs->traces, error);
}

static cubesum_status write_digits(proof_state *state, const void *schedule, cubesum_error *error) {
    return digits_write(state->context, schedule, state->inputs->instance, error);
}

/* Lanes are kept only in the plan that has room for everything. Making them again is cheap beside streaming
 * what the other phases keep. */
static bool keeps_lanes(const planner *total, const proof_inputs *inputs) {
    return total->machine.memory_limit == SIZE_MAX && inputs->use == INPUTS_COMMITTED;
}

static lane_source source_of(const proof_inputs *inputs, unsigned kind) {
    return (lane_source){&inputs->commitments[kind], inputs->traces, inputs->instance->system->tables,
                         kind == WITNESS};
}

static bool has_fixed(const proof_inputs *inputs) {
    return is_committed(inputs) && inputs->commitments[FIXED].lanes > 0;
}

static bool has_witness(const proof_inputs *inputs) {
    return is_committed(inputs) && inputs->commitments[WITNESS].lanes > 0;
}

static cubesum_status plan_fixed(void *schedule, planner *total, const proof_inputs *inputs,
                                 cubesum_error *error) {
    (void)error;
    commitment_plan_make(schedule, total, source_of(inputs, FIXED), keeps_lanes(total, inputs));
    return CUBESUM_OK;
}

static cubesum_status plan_witness(void *schedule, planner *total, const proof_inputs *inputs,
                                   cubesum_error *error) {
    (void)error;
    commitment_plan_make(schedule, total, source_of(inputs, WITNESS), keeps_lanes(total, inputs));
    return CUBESUM_OK;
}

static cubesum_status commit(proof_state *state, const void *schedule, cubesum_error *error) {
    const commitment_plan *plan = schedule;
    bool of_witness = plan->lanes.source.of_witness;
    held_commitment **made = &state->commitments[of_witness];
    ARENA_TRY(*made, &state->memory, 1, error);
    CUBESUM_TRY(commitment_make(*made, state->context, &state->memory, plan, error));
    *(of_witness ? &state->binding : &state->keyed.fixed.root) = *tree_root(&(*made)->tree);
    return CUBESUM_OK;
}

static cubesum_status plan_key(void *schedule, planner *total, const proof_inputs *inputs,
                               cubesum_error *error) {
    return counts_plan_make(schedule, total, inputs->instance, inputs->placed, true, error);
}

static cubesum_status finish_key(proof_state *state, const void *schedule, cubesum_error *error) {
    const proof_inputs *inputs = state->inputs;
    keyed_instance *keyed = &state->keyed;
    keyed->instance = inputs->instance;
    memcpy(keyed->commitments, inputs->commitments, sizeof keyed->commitments);
    ARENA_TRY(keyed->fixed.totals, &state->memory, inputs->instance->system->lookup_count, error);
    CUBESUM_TRY(counts_verify(state->context, schedule, inputs->instance, keyed->fixed.totals, NULL, error));
    state->key = (key_writer){.memory = &state->memory};
    CUBESUM_TRY(key_write_whole(&state->key, keyed, &inputs->key_start, error));
    if (inputs->data.key && memcmp(inputs->data.key->digest, &keyed->key_digest, sizeof(digest)) != 0)
        return INVALID(error, "the key is for other values of the fixed columns");
    /* A key leaves the rest to each proof's heights and publics. */
    return inputs->use == INPUTS_FOR_KEY ? CUBESUM_OK
                                         : count_bounds_check(inputs->instance, keyed->fixed.totals, error);
}

typedef struct openings_plan {
    opening_plan of[COMMITMENTS];
} openings_plan;

static cubesum_status plan_openings(void *schedule, planner *total, const proof_inputs *inputs,
                                    cubesum_error *error) {
    for (unsigned kind = 0; kind < COMMITMENTS; kind++) {
        SCOPED(arena_free) arena memory = {0};
        opening_claims shapes;
        lane_plan lanes =
            lane_plan_make(source_of(inputs, kind), &total->machine, keeps_lanes(total, inputs));
        CUBESUM_TRY(keyed_claims(&shapes, &memory, inputs->instance, inputs->commitments, kind,
                                 inputs->layout, NULL, error));
        if (shapes.evaluation_count > 0)
            CUBESUM_TRY(
                opening_plan_make(&((openings_plan *)schedule)->of[kind], total, &lanes, &shapes, error));
    }
    return CUBESUM_OK;
}

static cubesum_status open_commitments(proof_state *state, const void *schedule, cubesum_error *error) {
    const proof_inputs *inputs = state->inputs;
    owned_proof *proof = state->made;
    opening_bytes stream = {proof->openings, proof->openings, .length = proof->opening_space};
    for (unsigned kind = 0; kind < COMMITMENTS; kind++) {
        opening_claims claims;
        CUBESUM_TRY(keyed_claims(&claims, &state->memory, inputs->instance, inputs->commitments, kind,
                                 inputs->layout, &state->channel, error));
        if (claims.evaluation_count == 0)
            continue;
        cubesum_status status =
            opening_prove(state->context, &((const openings_plan *)schedule)->of[kind],
                          state->commitments[kind], &claims, &stream, &state->channel.transcript, error);
        if (status == CUBESUM_REJECTED)
            return FAULTY_MACHINE(error, "the evaluations are not those of the committed columns");
        CUBESUM_TRY(status);
    }
    proof->view.opening_bytes = stream.position;
    return CUBESUM_OK;
}

const phase phase_of_counting = {"counted columns", STAGE_PROVE, sizeof(counting_plan),
                                 plan_counting,     count_uses,  has_counted_columns};
const phase phase_of_digits = {"digits",    STAGE_PROVE,  sizeof(digits_plan),
                               plan_digits, write_digits, has_witness};
const phase phase_of_fixed_columns = {"fixed columns", STAGE_PROVE, sizeof(commitment_plan),
                                      plan_fixed,      commit,      has_fixed};
const phase phase_of_key = {"key", STAGE_PROVE, sizeof(counts_plan), plan_key, finish_key, is_committed};
const phase phase_of_witness = {"witness",    STAGE_PROVE, sizeof(commitment_plan),
                                plan_witness, commit,      has_witness};
const phase phase_of_openings = {"openings",    STAGE_PROVE,      sizeof(openings_plan),
                                 plan_openings, open_commitments, is_committed};
