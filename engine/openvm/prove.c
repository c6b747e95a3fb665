#include "prove.h"

#include "engine/base/fingerprint.h"
#include "engine/prover/check.h"
#include "engine/prover/prepare.h"
#include "engine/prover/residence.h"
#include "kernels/base/clock.h"
#include "state.h"

static const phase *const phases[] = {&phase_of_openvm_challenges, &phase_of_openvm_gkr,
                                      &phase_of_openvm_batch, NULL};

static cubesum_status read_job(segment *read, cubesum_context *context, arena *memory, const openvm_job *job,
                               cubesum_error *error) {
    REQUIRE(job->key, error);
    *read = (segment){.key = job->key};
    return segment_read(read, &(planner){memory, .machine = context_machine(context)}, job->traces,
                        job->trace_count, error);
}

/* Of what the ranks must agree on beside the instance. */
static uint64_t fingerprint_of(const openvm_state *self) {
    const constraint_system *system = self->segment->instance.system;
    cubesum_sponge_state sponge = cubesum_transcript_state(&self->transcript);
    uint64_t print = fingerprint_number(system->lookup_pow_bits, self->segment->key->degree);
    for (size_t id = 0; id < system->table_count; id++)
        print = fingerprint_number(print, self->segment->inputs.traces[id].copy_bits);
    return fingerprint_bytes(print, &sponge, sizeof sponge);
}

static cubesum_status run(openvm_state *self, prover_times *times, const openvm_job *job,
                          cubesum_error *error) {
    cubesum_context *context = self->common.context;
    SCOPED(arena_free) arena memory = {0};
    SCOPED(proof_plan_close) proof_plan plan = {0};
    segment proved;
    double mark = 0;
    clock_lap_ms(&mark);
    CUBESUM_TRY(read_job(&proved, context, &memory, job, error));
    self->segment = &proved;
    self->common.inputs = &plan.inputs;
    self->transcript = transcript_start(proved.instance.system->field, CUBESUM_SPONGE_LEGACY);
    CUBESUM_TRY(cubesum_transcript_set_state(&self->transcript, job->sponge, error));
    CUBESUM_TRY(segment_repeat(&proved, context, &memory, error));
    if (!(self->made = messages_allocate(&proved)))
        return OUT_OF_MEMORY(error);
    CUBESUM_TRY(
        residence_load(context, &plan, (proof_job){&proved.inputs, phases}, fingerprint_of(self), error));
    times->stage_ms[STAGE_LOAD] = clock_lap_ms(&mark);
    times->waited_ms = activity_take_times(context, times->stage_ms[STAGE_LOAD]).ms[ACTIVITY_WAITING];
    CUBESUM_TRY(proof_plan_run(&plan, &self->common, STAGE_PROVE, error));
    self->made->view.sponge = cubesum_transcript_state(&self->transcript);
    times->stage_ms[STAGE_PROVE] = clock_lap_ms(&mark);
    times->proving = activity_take_times(context, times->stage_ms[STAGE_PROVE]);
    times->waited_ms += times->proving.ms[ACTIVITY_WAITING];
    return CUBESUM_OK;
}

/* On the tables as they are given, so that rows and counts are the caller's. */
static cubesum_status check(cubesum_context *context, const openvm_job *job, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    segment checked;
    CUBESUM_TRY(read_job(&checked, context, &memory, job, error));
    CUBESUM_TRY(segment_derive(&checked, &memory, error));
    return check_inputs(context, &checked.inputs, error);
}

cubesum_status openvm_prove(cubesum_context *context, cubesum_openvm_proof **proof, prover_times *times,
                            const openvm_job *job, cubesum_error *error) {
    REQUIRE(proof, error);
    *proof = NULL;
    REQUIRE(context, error);
    openvm_state self = {.common.context = context};
    cubesum_error cause = {0};
    cubesum_status status = context_conclude(context, run(&self, times, job, &cause), &cause, &cause);
    arena_free(&self.common.memory);
    if (status == CUBESUM_REJECTED)
        status = check_explain(
            context, context_conclude(context, check(context, job, &cause), &cause, &cause), &cause);
    if (status == CUBESUM_OK)
        *proof = &self.made->view;
    else if (self.made)
        cubesum_openvm_proof_destroy(&self.made->view);
    if (status != CUBESUM_OK && error)
        *error = cause;
    context_end_job(context);
    return status;
}

cubesum_status cubesum_openvm_prove(cubesum_context *context, cubesum_openvm_proof **proof,
                                    const cubesum_openvm_key *key, const cubesum_openvm_trace *traces,
                                    size_t trace_count, const cubesum_sponge_state *sponge,
                                    cubesum_error *error) {
    return openvm_prove(context, proof, &(prover_times){0}, &(openvm_job){key, traces, trace_count, sponge},
                        error);
}

cubesum_status openvm_prepare(cubesum_context *context, const openvm_job *job, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    segment proved;
    CUBESUM_TRY(read_job(&proved, context, &memory, job, error));
    CUBESUM_TRY(segment_repeat(&proved, context, &memory, error));
    return prepare_jobs(context, &(proof_job){&proved.inputs, phases}, 1, error);
}
