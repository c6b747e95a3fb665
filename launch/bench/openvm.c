#include "openvm.h"

#include "engine/trace/trace.h"
#include "kernels/base/clock.h"
#include "timing.h"

static void convert_in_place(backend *main, const trace *loaded, cubesum_source *source) {
    row_range from = {.run = source_run(loaded->field, source), .rows = {0, 1, 1}};
    source->form = CUBESUM_MONTGOMERY;
    row_copy job = {{.run = source_run(loaded->field, source), .rows = from.rows},
                    from,
                    loaded->shard.rows,
                    (uint32_t)source->columns,
                    .converts = true};
    if (job.rows > 0)
        backend_kernels(main, loaded->field)->copy_rows(main, &job, 1);
}

/* The program's sources are callbacks, so loading copies them all. */
static cubesum_status load(cubesum_context *context, arena *memory, cubesum_openvm_trace *given,
                           size_t *bytes, cubesum_error *error) {
    planner here = {memory, .machine = context_machine(context)};
    trace rows = {&field_ops_babybear, .shard = machine_shard(&here.machine, CUBESUM_LOW, given->height,
                                                              variables_of(given->height))};
    CUBESUM_TRY(trace_describe(&rows, &here, given->sources, 0, given->source_count, error));
    CUBESUM_TRY(workspace_check_limit(context, rows.copy_bytes, error));
    CUBESUM_TRY(trace_load(context, memory, &rows, error));
    FOR_EACH_SOURCE(source, &rows)
        convert_in_place(context->main, &rows, (cubesum_source *)source);
    given->sources = rows.sources;
    *bytes += rows.shard.rows * rows.row_bytes;
    return context->main->ops->finish(context->main, error);
}

/* The sponge has observed all of a proof. */
static cubesum_status time_call(cubesum_context *context, timing *took, cubesum_sponge_state *after,
                                const openvm_job *job, cubesum_error *error) {
    cubesum_openvm_proof *proof;
    prover_times times = {0};
    double mark = 0;
    CUBESUM_TRY(comm_agree(context->comm, CUBESUM_OK, 0, error));
    activity_take_times(context, 0);
    clock_lap_ms(&mark);
    CUBESUM_TRY(openvm_prove(context, &proof, &times, job, error));
    *took = (timing){clock_lap_ms(&mark), times.proving};
    took->parts.ms[ACTIVITY_HOST] += took->ms - times.stage_ms[STAGE_PROVE];
    *after = proof->sponge;
    cubesum_openvm_proof_destroy(proof);
    return CUBESUM_OK;
}

static cubesum_status time_calls(cubesum_context *context, bench_result *result, const openvm_job *job,
                                 cubesum_error *error) {
    timing calls[FEW_RUNS];
    cubesum_sponge_state first, later;
    context_take_usage(context);
    CUBESUM_TRY(time_call(context, calls, &first, job, error));
    result->usage = context_take_usage(context);
    result->workspace_bytes = result->usage.memory_bytes - context->usage.held_bytes;
    for (result->runs = 0; result->runs < FEW_RUNS; result->runs++) {
        CUBESUM_TRY(time_call(context, &calls[result->runs], &later, job, error));
        if (memcmp(&first, &later, sizeof first) != 0)
            return CUBESUM_FAIL(error, CUBESUM_FAILED, "two runs gave different proofs");
    }
    timing middle = timing_median(calls, FEW_RUNS);
    result->ms = middle.ms;
    result->parts = middle.parts;
    return CUBESUM_OK;
}

static cubesum_status load_and_time(cubesum_context *context, bench_result *result, openvm_job job,
                                    cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    cubesum_openvm_trace *traces = arena_copy(&memory, job.traces, job.trace_count, sizeof *traces);
    if (!(job.traces = traces))
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < job.trace_count; i++)
        CUBESUM_TRY(load(context, &memory, &traces[i], &result->input_bytes, error));
    (void)openvm_prepare(context, &job, &result->unprepared);
    return time_calls(context, result, &job, error);
}

cubesum_status openvm_bench_run(cubesum_context *context, bench_result *result, const openvm_job *wanted,
                                cubesum_error *error) {
    *result = (bench_result){.is_proof = true};
    return context_conclude(context, load_and_time(context, result, *wanted, error), error, error);
}
