#include "bench.h"

#include "engine/clock.h"
#include "engine/proof/prepare.h"
#include "repeat.h"
#include "subjects.h"

#include <stdlib.h>

/* A GPU's short runs are noisy and cheap, so small statements get more of them. */
enum { FEW_RUNS = 9, MANY_RUNS = 99, SMALL_STATEMENT_BYTES = 64 << 20 };

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *times, unsigned runs) {
    qsort(times, runs, sizeof *times, ascending);
    return times[runs / 2];
}

/* The same on every rank. */
static unsigned runs_for(const instance *job) {
    double bytes = 0;
    for (size_t i = 0; i < job->statement->table_count; i++)
        bytes += (double)job->tables[i].row_bytes * (double)job->tables[i].share.height;
    return job->context->main->kind == CUBESUM_BACKEND_CUDA && bytes <= SMALL_STATEMENT_BYTES ? MANY_RUNS
                                                                                              : FEW_RUNS;
}

static cubesum_status meet(const instance *job, cubesum_error *error) {
    return comm_agree(job->context->comm, CUBESUM_OK, 0, error);
}

static cubesum_status time_read(instance *job, double *ms, cubesum_error *error) {
    backend *main = job->context->main;
    double mark = 0;
    CUBESUM_TRY(meet(job, error));
    lap_ms(&mark);
    for (size_t i = 0; i < job->statement->table_count; i++) {
        const table_data *table = &job->tables[i];
        for (const cubesum_source *source = table->sources; source < table->sources + table->source_count;
             source++)
            main->ops->read(main, source->data,
                            table->share.rows ? source->columns * source->column_stride : 0);
    }
    CUBESUM_TRY(main->ops->finish(main, error));
    CUBESUM_TRY(meet(job, error));
    *ms = lap_ms(&mark);
    return CUBESUM_OK;
}

static cubesum_status time_proof(instance *job, const subject *timed, double *ms, const void *checked,
                                 cubesum_error *error) {
    void *proof = NULL;
    double mark = 0;
    CUBESUM_TRY(meet(job, error));
    lap_ms(&mark);
    cubesum_status status = timed->prove(job, &proof, error);
    *ms = lap_ms(&mark);
    if (status == CUBESUM_OK && !timed->are_equal(proof, checked))
        status = CUBESUM_FAIL(error, CUBESUM_FAILED, "two runs gave different proofs");
    timed->destroy(proof);
    return status;
}

static cubesum_status time_runs(instance *job, const subject *timed, cubesum_bench_result *result,
                                const void *first, cubesum_error *error) {
    double proofs[MANY_RUNS], reads[MANY_RUNS];
    unsigned runs = result->runs = runs_for(job);
    CUBESUM_TRY(timed->verify(job, first, error));
    for (unsigned run = 0; run < runs; run++)
        CUBESUM_TRY(time_proof(job, timed, &proofs[run], first, error));
    for (unsigned run = 0; run < runs; run++)
        CUBESUM_TRY(time_read(job, &reads[run], error));
    result->ms = median(proofs, runs);
    result->read_ms = median(reads, runs);
    return CUBESUM_OK;
}

static cubesum_status load_and_time(instance *job, const subject *timed, cubesum_bench_result *result,
                                    const cubesum_repeat *repeats, cubesum_error *error) {
    cubesum_context *context = job->context;
    CUBESUM_TRY(instance_agree(job, 'B', error));
    result->input_bytes = 0;
    for (size_t i = 0; i < job->statement->table_count; i++) {
        if (repeats)
            CUBESUM_TRY(repeat_rows(&job->memory, &job->tables[i], repeats[i], error));
        result->input_bytes += job->tables[i].row_bytes * job->tables[i].share.rows;
    }
    /* Without machine code the proofs are only slower. */
    result->unprepared.status = CUBESUM_OK;
    (void)statement_prepare(context, job->statement, false, &result->unprepared);
    CUBESUM_TRY(instance_load(job, error));
    context->most_bytes_held = context->bytes_held;
    void *first = NULL;
    cubesum_status status = timed->prove(job, &first, error);
    result->workspace_bytes = context->most_bytes_held - context->bytes_held;
    if (status == CUBESUM_OK)
        status = time_runs(job, timed, result, first, error);
    timed->destroy(first);
    return status;
}

cubesum_status cubesum_internal_bench(cubesum_context *context, cubesum_bench_result *result,
                                      cubesum_bench_subject kind, const cubesum_statement *statement,
                                      const cubesum_data *data, const cubesum_repeat *repeats,
                                      cubesum_error *error) {
    instance job = {0};
    cubesum_error cause = {0};
    cubesum_status status = instance_plan(&job, context, statement, data, &cause);
    if (status == CUBESUM_OK)
        status = load_and_time(&job, kind == CUBESUM_BENCH_FRACTIONS ? &sum_of_fractions : &whole_statement,
                               result, repeats, &cause);
    return instance_finish(&job, status, &cause, error);
}
