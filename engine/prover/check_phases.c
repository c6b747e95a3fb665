/* Finding out which claim is false, without a proof. A wrong cell mostly unbalances a bus too, where the
 * first row to show may be an innocent one. So the constraints come first. */
#include "committed_phases.h"
#include "engine/logup/bus_search.h"
#include "engine/logup/counts.h"
#include "engine/sumcheck/session.h"
#include "engine/trace/false_rows.h"
#include "phases.h"

typedef struct constraints_plan {
    false_rows_plan *tables;
    size_t table_count;
} constraints_plan;

static cubesum_status plan_constraints(void *schedule, planner *total, const proof_inputs *inputs,
                                       cubesum_error *error) {
    constraints_plan *self = schedule;
    const instance *claimed = inputs->instance;
    ARENA_TRY(self->tables, total->memory, claimed->system->table_count, error);
    for (size_t i = 0; i < claimed->system->table_count; i++)
        if (claimed->tables[i].height > 0 && claimed->tables[i].air->zerocheck)
            CUBESUM_TRY(false_rows_plan_make(&self->tables[self->table_count++], total, &inputs->placed[i],
                                             claimed->tables[i].air->zerocheck, error));
    return CUBESUM_OK;
}

static cubesum_status check_constraints(proof_state *state, const void *schedule, cubesum_error *error) {
    const constraints_plan *plan = schedule;
    for (size_t i = 0; i < plan->table_count; i++)
        CUBESUM_TRY(
            false_rows_check(state->context, &plan->tables[i], state->inputs->instance->publics, error));
    return CUBESUM_OK;
}

/* A committed proof bounds its other counts by constraints, or knows them. */
static cubesum_status plan_counts(void *schedule, planner *total, const proof_inputs *inputs,
                                  cubesum_error *error) {
    return counts_plan_make(schedule, total, inputs->instance, inputs->placed, is_committed(inputs), error);
}

static cubesum_status check_counts(proof_state *state, const void *schedule, cubesum_error *error) {
    const instance *claimed = state->inputs->instance;
    count_totals *summed = NULL;
    if (is_committed(state->inputs))
        ARENA_TRY(summed, &state->memory, claimed->system->lookup_count, error);
    CUBESUM_TRY(
        counts_verify(state->context, schedule, claimed, summed, summed ? NULL : &state->could_wrap, error));
    return summed ? count_bounds_check(claimed, summed, error) : CUBESUM_OK;
}

static cubesum_status plan_buses(void *schedule, planner *total, const proof_inputs *inputs,
                                 cubesum_error *error) {
    return bus_search_plan(schedule, total, inputs->instance, inputs->placed, error);
}

static cubesum_status check_buses(proof_state *state, const void *schedule, cubesum_error *error) {
    CUBESUM_TRY(bus_search_run(state->context, schedule, error));
    if (state->could_wrap.status != CUBESUM_OK)
        *error = state->could_wrap;
    return state->could_wrap.status;
}

static bool has_equals(const instance *claimed, const air_claim *claim) {
    return claim->kind == CLAIM_SUM && claimed->sums[claim->sum].equals;
}

/* A session finds its sums as it opens. This one has the claims with an `equals`, and their tables. */
static cubesum_status plan_sums(void *schedule, planner *total, const proof_inputs *inputs,
                                cubesum_error *error) {
    session_plan *plan = schedule;
    const instance *claimed = inputs->instance;
    const constraint_system *system = claimed->system;
    table_plan *table = NULL;
    ARENA_TRY(plan->tables, total->memory, system->table_count, error);
    for (size_t i = 0; i < system->claim_count; i++) {
        const air_claim *claim = &system->claims[i];
        const instance_table *given = &claimed->tables[claim->table];
        if (!has_equals(claimed, claim) || given->height == 0)
            continue;
        if (!table || table->view.trace->number != claim->table) {
            table = &plan->tables[plan->table_count++];
            ARENA_TRY(table->claims, total->memory, given->air->sum_count, error);
            CUBESUM_TRY(
                view_start(&table->view, total, &inputs->placed[claim->table], given->variables, error));
        }
        CUBESUM_TRY(view_add_program(&table->view, claim->program, error));
        table->claims[table->claim_count++] = (claim_plan){claim->program, i, .has_eq = claim->has_eq};
    }
    for (size_t i = 0; i < plan->table_count; i++)
        view_finish(&plan->tables[i].view);
    if (plan->table_count == 0)
        return CUBESUM_OK;
    plan->is_sealed = true;
    CUBESUM_TRY(session_plan_make(plan, total, error));
    session_cost_add(total, plan);
    return CUBESUM_OK;
}

static cubesum_status check_sums(proof_state *state, const void *schedule, cubesum_error *error) {
    const session_plan *plan = schedule;
    const constraint_system *system = state->inputs->instance->system;
    cubesum_value *sums;
    claim_inputs *claims;
    ARENA_TRY(sums, &state->memory, system->sum_count, error);
    CUBESUM_TRY(channel_start_claims(&claims, &state->memory, state->inputs->instance, 0, error));
    if (plan->table_count > 0) {
        cubesum_session *session;
        CUBESUM_TRY(session_open(state->context, &session, context_lend_memory(state->context, SPARE_SESSION),
                                 CUBESUM_OK, plan, &(session_inputs){.claims = claims}, error));
        for (const claim_prover *claim = session->claims; claim < session->claims + plan->claim_count;
             claim++)
            sums[system->claims[claim->plan->number].sum] = system->field->to_value(claim->sum);
        session_close(session);
    }
    return inputs_check_sums(state->inputs, sums, error);
}

const phase *const phases_of_checking[] = {
    &phase_of_counting,
    &phase_of_digits,
    &(const phase){"constraints", STAGE_PROVE, sizeof(constraints_plan), plan_constraints,
                   .run = check_constraints},
    &(const phase){"counts", STAGE_PROVE, sizeof(counts_plan), plan_counts, check_counts, has_lookups},
    &(const phase){"buses", STAGE_PROVE, sizeof(tuples_plan), plan_buses, check_buses, has_lookups},
    &(const phase){"sums", STAGE_PROVE, sizeof(session_plan), plan_sums, .run = check_sums},
    NULL,
};
