#include "bench.h"

#include "engine/prover/check.h"
#include "engine/trace/reading.h"
#include "kernels/base/clock.h"
#include "subjects.h"
#include "timing.h"

enum { SMALL_STATEMENT_BYTES = 64 << 20 };

static const subject *const subjects[] = {[BENCH_STATEMENT] = &statement_subject,
                                          [BENCH_FRACTIONS] = &fractions_subject,
                                          [BENCH_NTT] = &ntt_subject,
                                          [BENCH_REDUCE] = &reduce_subject};

const subject *bench_subject_of(bench_subject which) { return subjects[which]; }

static size_t table_count(const bench_setup *job) { return job->plan.inputs.instance->system->table_count; }

/* The same on every rank. */
static unsigned runs_for(const bench_setup *job) {
    double bytes = 0;
    for (const trace *table = job->plan.inputs.traces; table < job->plan.inputs.traces + table_count(job);
         table++)
        bytes += (double)table->row_bytes * (double)table->shard.height;
    return job->context->main->kind == CUBESUM_BACKEND_CUDA && bytes <= SMALL_STATEMENT_BYTES ? MANY_RUNS
                                                                                              : FEW_RUNS;
}

static cubesum_status meet(const bench_setup *job, cubesum_error *error) {
    return comm_agree(job->context->comm, CUBESUM_OK, 0, error);
}

static cubesum_status time_read(const bench_setup *job, const reading *rows, double *ms,
                                cubesum_error *error) {
    backend *main = job->context->main;
    double mark = 0;
    CUBESUM_TRY(meet(job, error));
    clock_lap_ms(&mark);
    for (const reader *table = rows->readers; table < rows->readers + table_count(job); table++)
        for (chunk piece = {0}; reader_next_chunk(table, &piece, 0, rows->results.words);)
            for (size_t i = 0; !reader_streams(table->plan) && i < table->held.source_count; i++)
                main->ops->read(main, table->held.sources[i].data,
                                table->held.sources[i].columns * table->held.sources[i].column_stride);
    CUBESUM_TRY(reading_status(rows, error));
    CUBESUM_TRY(main->ops->finish(main, error));
    CUBESUM_TRY(meet(job, error));
    *ms = clock_lap_ms(&mark);
    return CUBESUM_OK;
}

static void keep_nothing(void *job, table_needs *needs) { (void)job, (void)needs; }

static cubesum_status open_reading(const bench_setup *job, arena *memory, reading_plan *plan, reading *rows,
                                   cubesum_error *error) {
    planner here = {memory, .machine = context_machine(job->context)};
    *plan =
        (reading_plan){ARENA_ARRAY(memory, reader_plan, table_count(job)), .table_count = table_count(job)};
    if (!plan->tables)
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < plan->table_count; i++) {
        plan->tables[i] = (reader_plan){.depths = 1, .is_read_once = true};
        CUBESUM_TRY(view_for_program(&plan->tables[i].view, &here, &job->plan.inputs.traces[i], NULL, error));
    }
    reading_plan_fit(plan, here.machine, keep_nothing, NULL);
    context_begin_work(job->context, "reading", 0);
    return reading_open(rows, job->context, memory, plan, error);
}

static cubesum_status time_reads(const bench_setup *job, timing *reads, unsigned runs, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    reading_plan plan;
    reading rows = {0};
    CUBESUM_TRY(open_reading(job, &memory, &plan, &rows, error));
    for (unsigned run = 0; run < runs; run++)
        CUBESUM_TRY(time_read(job, &rows, &reads[run].ms, error));
    return CUBESUM_OK;
}

static cubesum_status time_proof(const bench_setup *job, const subject *timed, timing *took,
                                 const bench_output *checked, cubesum_error *error) {
    SCOPED(bench_output_free) bench_output made = {0};
    double mark = 0;
    CUBESUM_TRY(meet(job, error));
    activity_take_times(job->context, 0);
    clock_lap_ms(&mark);
    cubesum_status status = timed->prove(job, &made, error);
    took->ms = clock_lap_ms(&mark);
    took->parts = activity_take_times(job->context, took->ms);
    if (status == CUBESUM_OK && timed->summarise)
        status = timed->summarise(job, &made, error);
    return status == CUBESUM_OK ? bench_output_compare(&made, checked, error) : status;
}

static cubesum_status time_runs(const bench_setup *job, const subject *timed, bench_result *result,
                                bench_output *first, cubesum_error *error) {
    timing proofs[MANY_RUNS], reads[MANY_RUNS];
    unsigned runs = result->runs = runs_for(job);
    CUBESUM_TRY(timed->verify(job, first, error));
    if (timed->summarise)
        CUBESUM_TRY(timed->summarise(job, first, error));
    for (unsigned run = 0; run < runs; run++)
        CUBESUM_TRY(time_proof(job, timed, &proofs[run], first, error));
    CUBESUM_TRY(time_reads(job, reads, runs, error));
    timing middle = timing_median(proofs, runs);
    result->ms = middle.ms;
    result->parts = middle.parts;
    result->read_ms = timing_median(reads, runs).ms;
    return CUBESUM_OK;
}

static cubesum_status load_and_time(bench_setup *job, bench_result *result, const bench_job *wanted,
                                    cubesum_error *error) {
    cubesum_context *context = job->context;
    const subject *timed = subjects[wanted->subject];
    CUBESUM_TRY(setup_open(job, wanted, timed->phases, error));
    setup_await_code(job, &result->unprepared);
    context_take_usage(context);
    SCOPED(bench_output_free) bench_output first = {0};
    CUBESUM_TRY(timed->prove(job, &first, error));
    result->usage = context_take_usage(context);
    result->input_bytes = job->input_bytes;
    result->workspace_bytes = result->usage.memory_bytes - context->usage.held_bytes;
    return time_runs(job, timed, result, &first, error);
}

cubesum_status bench_run(cubesum_context *context, bench_result *result, const bench_job *wanted,
                         cubesum_error *error) {
    bench_setup job = {.context = context};
    cubesum_error cause = {0};
    *result =
        (bench_result){.is_proof = wanted->subject == BENCH_STATEMENT || wanted->subject == BENCH_FRACTIONS};
    /* Every rank transforms the whole column. */
    cubesum_comm *ranks = wanted->subject == BENCH_NTT ? context_leave_ranks(context) : context->comm;
    cubesum_status status = load_and_time(&job, result, wanted, &cause);
    proof_plan_close(&job.plan);
    context_rejoin_ranks(context, ranks);
    status = context_conclude(context, status, &cause, &cause);
    if (status == CUBESUM_REJECTED && job.given.traces && has_lookups(&job.given))
        status = check_explain(
            context, context_conclude(context, check_inputs(context, &job.given, &cause), &cause, &cause),
            &cause);
    setup_close(&job);
    if (status != CUBESUM_OK)
        *error = cause;
    return status;
}
