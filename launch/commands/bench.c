#include "commands.h"
#include "engine/base/errors.h"
#include "launch/job/by_rank.h"
#include "launch/read/compare.h"
#include "trial.h"

/* Collective. The caller frees `*report`, even if this fails. */
static cubesum_status result_as_json(const job *self, json_t **report, const bench_result *result,
                                     cubesum_error *error) {
    *report =
        json_pack("{sfsfsIsIso*}", "ms", result->ms, "read_ms", result->read_ms, "input_bytes",
                  (json_int_t)result->input_bytes, "workspace_bytes", (json_int_t)result->workspace_bytes,
                  "phases_ms", result->is_proof ? activities_to_json(&result->parts) : NULL);
    double waiting_ms = result->parts.ms[ACTIVITY_WAITING];
    return by_rank_gather(self->comm, *report, result->ms - waiting_ms, waiting_ms, &result->usage, error);
}

/* A run that fails its check is an error, so a result is always checked. */
static void print_json(const job *self, json_t *report) {
    json_object_update_new(report,
                           json_pack("{sbsssssssi}", "checked", true, "backend",
                                     output_backend(self->info->backend), "device", self->info->device_name,
                                     "comm", self->info->comm, "ranks", self->info->ranks));
    output_print_json(report);
}

static void print_result(const job *self, const bench_result *result) {
    printf("%s on %d x %s: %.3f ms, the median of %u checked runs\n",
           printable_from(self->options.operands[0]).text, self->info->ranks, self->info->device_name,
           result->ms, result->runs);
    printf("one read of the input takes %.3f ms, so that is %.2f reads\n", result->read_ms,
           result->ms / result->read_ms);
    if (result->usage.streamed_bytes > 0)
        printf("rank 0 streams %.1f MiB a run, at %.1f GB/s\n", mebibytes(result->usage.streamed_bytes),
               (double)result->usage.streamed_bytes / result->ms / 1e6);
    if (self->info->ranks > 1)
        printf("a run takes %" PRIu64 " collectives, of %" PRIu64 " bytes in all\n",
               result->usage.collectives, result->usage.collective_bytes);
    printf("rank 0 has %.1f MiB of input and %.1f MiB of workspace\n", mebibytes(result->input_bytes),
           mebibytes(result->workspace_bytes));
}

static cubesum_status measure(job *self, bench_result *result, unsigned vars, cubesum_error *error) {
    const options *chosen = &self->options;
    bench_job wanted;
    CUBESUM_TRY(trial_open(self, &wanted, vars, error));
    if (!self->context)
        CUBESUM_TRY(job_open_context(self, error));
    const uint64_t unseen[] = {wanted.subject, chosen->period, chosen->vars.last, chosen->vars.step};
    CUBESUM_TRY(compare_bytes(self->comm, "the benchmark", unseen, sizeof unseen, error));
    CUBESUM_TRY(compare_sources(self->comm, &self->input, self->info->threads, error));
    CUBESUM_TRY(bench_run(self->context, result, &wanted, error));
    trial_tell_if_unprepared(self, &result->unprepared);
    return CUBESUM_OK;
}

/* Rows appear as they are measured, so a size that fails leaves the smaller ones' on the screen. */
static cubesum_status print_row(const job *self, unsigned vars, const bench_result *result,
                                cubesum_error *error) {
    if (vars == self->options.vars.first) {
        printf("%s on %d x %s: medians of checked runs\n", printable_from(self->options.operands[0]).text,
               self->info->ranks, self->info->device_name);
        printf("%4s %11s %11s %8s %11s %14s\n", "vars", "ms", "read ms", "reads", "input MiB",
               "workspace MiB");
    }
    printf("%4u %11.3f %11.3f %8.2f %11.1f %14.1f\n", vars, result->ms, result->read_ms,
           result->ms / result->read_ms, mebibytes(result->input_bytes), mebibytes(result->workspace_bytes));
    return output_flush(error);
}

static cubesum_status sweep(job *self, json_t *sizes, cubesum_error *error) {
    size_range range = self->options.vars;
    for (unsigned vars = range.first; vars <= range.last; vars += range.step) {
        bench_result result;
        cubesum_status status = measure(self, &result, vars, error);
        if (status == CUBESUM_FAILED && self->context)
            error_prefix(status, error, "at 2^%u rows", vars);
        CUBESUM_TRY(status);
        json_auto_t *size = NULL;
        CUBESUM_TRY(result_as_json(self, &size, &result, error));
        json_object_set_new(size, "vars", json_integer(vars));
        json_array_append(sizes, size);
        if (self->rank == 0 && !self->options.json)
            CUBESUM_TRY(print_row(self, vars, &result, error));
    }
    if (self->rank == 0 && self->options.json)
        print_json(self, json_pack("{sOsi}", "sizes", sizes, "threads", self->info->threads));
    return CUBESUM_OK;
}

cubesum_status command_bench(job *self, cubesum_error *error) {
    if (self->options.replayed_ranks)
        return command_replay(self, error);
    if (self->options.vars.is_sweep) {
        json_auto_t *sizes = json_array();
        return sweep(self, sizes, error);
    }
    bench_result result;
    CUBESUM_TRY(measure(self, &result, self->options.vars.first, error));
    json_auto_t *report = NULL;
    CUBESUM_TRY(result_as_json(self, &report, &result, error));
    if (self->rank == 0 && self->options.json) {
        json_object_set_new(report, "usage", usage_to_json(result.usage));
        print_json(self, json_incref(report));
    } else if (self->rank == 0)
        print_result(self, &result);
    return CUBESUM_OK;
}
