#include "sessions.h"

static cubesum_status describe_table(table_plan *table, const planner *for_rank, const proof_inputs *inputs,
                                     const sumcheck_shape *part, size_t index, bool proves,
                                     cubesum_error *error) {
    const constraint_system *system = inputs->instance->system;
    const sumcheck_table *given = &part->tables[index];
    ARENA_TRY(table->claims, for_rank->memory, proves ? given->claim_count : 0, error);
    CUBESUM_TRY(view_start(&table->view, for_rank, &inputs->placed[given->number], given->variables, error));
    for (size_t i = given->first_claim; i < given->first_claim + given->claim_count; i++) {
        const air_claim *claim = &system->claims[part->claims[i]];
        CUBESUM_TRY(view_add_program(&table->view, claim->program, error));
        if (proves)
            table->claims[table->claim_count++] = (claim_plan){claim->program, part->claims[i], claim->has_eq,
                                                               .is_zero = claim->kind == CLAIM_ZERO};
    }
    if (system->tables[given->number].evaluates_all_next_rows)
        view_add_all_next_rows(&table->view);
    view_finish(&table->view);
    return CUBESUM_OK;
}

static size_t index_of(const sumcheck_shape *part) { return part->skip ? SKIPPING : ORDINARY; }

static cubesum_status make_plan(sessions_plan *self, planner *total, const proof_inputs *inputs, bool proves,
                                cubesum_error *error) {
    FOR_EACH_SUMCHECK(part, inputs->layout) {
        session_plan *plan = &self->parts[index_of(part)];
        *plan = (session_plan){.table_count = part->table_count,
                               .skip = part->skip,
                               .is_batched = proves && sessions_batch(inputs->instance),
                               .has_skip_eq = part->polynomial_count > 0,
                               .is_sealed = true};
        ARENA_TRY(plan->tables, total->memory, part->table_count, error);
        for (size_t i = 0; i < part->table_count; i++)
            CUBESUM_TRY(describe_table(&plan->tables[i], total, inputs, part, i, proves, error));
        CUBESUM_TRY(session_plan_make(plan, total, error));
        CUBESUM_TRY(code_add_session(total, plan, error));
        session_cost_add(total, plan);
    }
    return CUBESUM_OK;
}

cubesum_status sessions_plan_claims(void *schedule, planner *total, const proof_inputs *inputs,
                                    cubesum_error *error) {
    return make_plan(schedule, total, inputs, true, error);
}

cubesum_status sessions_plan_evaluations(void *schedule, planner *total, const proof_inputs *inputs,
                                         cubesum_error *error) {
    return make_plan(schedule, total, inputs, false, error);
}

cubesum_status sessions_open(cubesum_context *context, cubesum_session **session, const sessions_plan *plan,
                             const sumcheck_shape *part, const session_inputs *inputs, cubesum_error *error) {
    return session_open(context, session, context_lend_memory(context, SPARE_SESSION), CUBESUM_OK,
                        &plan->parts[index_of(part)], inputs, error);
}
