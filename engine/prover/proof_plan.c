#include "proof_plan.h"

#include "filled.h"

/* The smallest first, as each table that is left takes a sweep of its own in every pass. */
static void plan_loading(proof_plan *self, planner *total, size_t bytes) {
    for (unsigned bits = 0; bits <= 64; bits++) {
        for (size_t i = 0; i < self->inputs.instance->system->table_count; i++) {
            trace *table = &self->inputs.traces[i];
            if (self->loads[i] ||
                table->copy_bytes > min_u64(bytes, bits < 64 ? power_of_two(bits) : SIZE_MAX))
                continue;
            trace_add_cost(total, table, false);
            total->machine = machine_holding(total->machine, table->copy_bytes);
            bytes -= bytes < SIZE_MAX ? table->copy_bytes : 0;
            self->loads[i] = true;
            table->copy_bytes = 0;
        }
    }
    planner_add_memory(total, 0);
    planner_add_agreement(total); /* before it */
}

cubesum_status proof_plan_make(proof_plan *self, proof_job job, machine rank, size_t load_bytes,
                               cubesum_error *error) {
    size_t table_count = job.inputs->instance->system->table_count, phase_count = 0;
    while (job.phases[phase_count])
        phase_count++;
    arena_rewind(&self->memory);
    *self = (proof_plan){self->memory, job.phases, .inputs = *job.inputs};
    self->schedules = ARENA_ARRAY(&self->memory, void *, phase_count);
    self->loads = ARENA_ARRAY(&self->memory, bool, table_count);
    ARENA_TRY(self->inputs.traces, &self->memory, table_count, error);
    planner total = {&self->memory, .machine = inputs_machine(job.inputs, rank)};
    for (size_t i = 0; i < table_count; i++) {
        trace *rows = &self->inputs.traces[i];
        *rows = trace_on_machine(job.inputs->traces[i], &rank);
        CUBESUM_TRY(filled_describe(rows, &total, &job.inputs->instance->system->tables[i],
                                    job.inputs->use != INPUTS_FOR_KEY, error));
    }
    plan_loading(self, &total, job.inputs->use == INPUTS_FOR_KEY ? 0 : load_bytes);
    self->loaded_bytes = total.machine.held_bytes;
    CUBESUM_TRY(placement_plan(&self->placing, &total, &self->inputs, error));
    self->costs[STAGE_LOAD] = total.cost;
    self->peak_bytes = total.cost.peak_bytes;
    for (size_t i = 0; i < phase_count; i++) {
        const phase *each = job.phases[i];
        total.cost = self->costs[each->stage];
        if (!(self->schedules[i] = arena_take(&self->memory, each->schedule_bytes, 1)))
            return OUT_OF_MEMORY(error);
        if (each->plan && phase_applies(each, job.inputs))
            CUBESUM_TRY(each->plan(self->schedules[i], &total, &self->inputs, error));
        self->costs[each->stage] = total.cost;
        self->peak_bytes = max_u64(self->peak_bytes, total.cost.peak_bytes);
    }
    self->code = total.code;
    return CUBESUM_OK;
}

cubesum_status proof_plan_run(const proof_plan *self, proof_state *state, stage which, cubesum_error *error) {
    static const char *const names[STAGES] = {"load", "bind", "prove", "verify"};
    const backend_ops *profiler = state->context->main->ops;
    cubesum_status status = CUBESUM_OK;
    profiler->open_span(names[which]);
    for (size_t i = 0; status == CUBESUM_OK && self->phases[i]; i++) {
        if (self->phases[i]->stage != which || !phase_applies(self->phases[i], &self->inputs))
            continue;
        profiler->open_span(self->phases[i]->name);
        status = self->phases[i]->run(state, self->schedules[i], error);
        profiler->close_span();
    }
    profiler->close_span();
    return status;
}
