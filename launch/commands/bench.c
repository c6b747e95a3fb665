#include "engine/bench/bench.h"

#include "commands.h"
#include "launch/output.h"
#include "launch/read/statement_file.h"
#include "workloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static cubesum_status take_workload(statement_file *input, const options *chosen, unsigned vars,
                                    cubesum_error *error) {
    if (!chosen->vars.step || chosen->rows || chosen->period)
        return BAD_INPUT(error, "a workload needs --vars N, and takes no --rows or --period");
    input->path = chosen->operands[0];
    input->root = workload_statement(input->path, chosen->field ? chosen->field : "koalabear", vars);
    return input->root ? CUBESUM_OK : NO_MEMORY(error);
}

static cubesum_status take_statement(statement_file *input, const options *chosen, cubesum_error *error) {
    const char *path = chosen->operands[0];
    if (access(path, F_OK) != 0)
        return BAD_INPUT(error, "%s: is neither a file nor one of the workloads " WORKLOAD_NAMES, path);
    if (chosen->vars.step || chosen->field)
        return BAD_INPUT(error, "--vars and --field are for workloads; a statement takes --rows");
    if (chosen->period && !chosen->rows)
        return BAD_INPUT(error, "--period needs --rows");
    input->forced_height = chosen->rows;
    return statement_file_parse(input, path, error);
}

static cubesum_status plan_repeats(cubesum_repeat **repeats, const statement_file *input, uint64_t period,
                                   cubesum_error *error) {
    *repeats = calloc(input->table_count, sizeof **repeats);
    if (!*repeats)
        return NO_MEMORY(error);
    for (size_t i = 0; i < input->table_count; i++) {
        const file_table *table = &input->tables[i];
        if (period > table->height)
            return BAD_INPUT(error, "--period is %" PRIu64 ", and table \"%s\" has only %" PRIu64 " rows",
                             period, table->name, table->height);
        uint64_t rows = period ? period : table->height;
        (*repeats)[i] =
            (cubesum_repeat){table->height, rows < input->forced_height ? rows : input->forced_height};
    }
    return CUBESUM_OK;
}

static double mebibytes(size_t bytes) { return (double)bytes / (1 << 20); }

/* A run that fails its check is an error, so a result is always checked. */
static cubesum_status report(const job *self, const cubesum_bench_result *result, cubesum_error *error) {
    const cubesum_context_info *ran_on = cubesum_context_describe(self->context);
    if (self->options.json)
        return print_json(json_pack("{sfsfsbsssssssisIsI}", "ms", result->ms, "read_ms", result->read_ms,
                                    "checked", true, "backend", backend_name(ran_on->backend), "device",
                                    ran_on->device, "comm", ran_on->comm, "ranks", ran_on->ranks,
                                    "input_bytes", (json_int_t)result->input_bytes, "workspace_bytes",
                                    (json_int_t)result->workspace_bytes),
                          error);
    printf("%s on %d x %s: %.3f ms, the median of %u checked runs\n", self->options.operands[0],
           ran_on->ranks, ran_on->device, result->ms, result->runs);
    printf("one read of the input takes %.3f ms, so that is %.2f reads\n", result->read_ms,
           result->ms / result->read_ms);
    printf("rank 0 holds %.1f MiB of input and %.1f MiB of workspace\n", mebibytes(result->input_bytes),
           mebibytes(result->workspace_bytes));
    return CUBESUM_OK;
}

static cubesum_status build_and_time(job *self, cubesum_bench_result *result, statement_file *input,
                                     cubesum_repeat **repeats, cubesum_error *error) {
    const options *chosen = &self->options;
    if (chosen->order && json_object_set_new(input->root, "order", json_string_nocheck(chosen->order)) != 0)
        return NO_MEMORY(error);
    CUBESUM_TRY(statement_file_build(input, error));
    if (chosen->rows)
        CUBESUM_TRY(plan_repeats(repeats, input, chosen->period, error));
    if (!self->context)
        CUBESUM_TRY(job_open_context(self, error));
    CUBESUM_TRY(cubesum_internal_bench(self->context, result, workload_subject(chosen->operands[0]),
                                       input->statement, &input->data, *repeats, error));
    if (result->unprepared.status != CUBESUM_OK && self->rank == 0)
        fprintf(stderr, "cubesum: %s; timed the interpreter\n", result->unprepared.message);
    return CUBESUM_OK;
}

static cubesum_status measure(job *self, cubesum_bench_result *result, unsigned vars, cubesum_error *error) {
    const options *chosen = &self->options;
    statement_file input = {0};
    cubesum_repeat *repeats = NULL;
    cubesum_status status = is_workload(chosen->operands[0]) ? take_workload(&input, chosen, vars, error)
                                                             : take_statement(&input, chosen, error);
    if (status == CUBESUM_OK)
        status = build_and_time(self, result, &input, &repeats, error);
    free(repeats);
    statement_file_close(&input);
    return status;
}

/* Rows appear as they are measured, so a size that fails leaves the smaller ones' on the screen. */
static cubesum_status print_row(const job *self, unsigned vars, const cubesum_bench_result *result,
                                cubesum_error *error) {
    const cubesum_context_info *ran_on = cubesum_context_describe(self->context);
    if (vars == self->options.vars.first) {
        printf("%s on %d x %s: medians of checked runs\n", self->options.operands[0], ran_on->ranks,
               ran_on->device);
        printf("%4s %11s %11s %8s %11s %14s\n", "vars", "ms", "read ms", "reads", "input MiB",
               "workspace MiB");
    }
    printf("%4u %11.3f %11.3f %8.2f %11.1f %14.1f\n", vars, result->ms, result->read_ms,
           result->ms / result->read_ms, mebibytes(result->input_bytes), mebibytes(result->workspace_bytes));
    return flush_output(error);
}

static json_t *sweep_as_json(const job *self, const cubesum_bench_result *by_vars) {
    const cubesum_context_info *ran_on = cubesum_context_describe(self->context);
    size_range range = self->options.vars;
    json_t *sizes = json_array();
    for (unsigned vars = range.first; vars <= range.last; vars += range.step) {
        const cubesum_bench_result *result = &by_vars[vars];
        sizes = appended(sizes, json_pack("{sisfsfsIsI}", "vars", (int)vars, "ms", result->ms, "read_ms",
                                          result->read_ms, "input_bytes", (json_int_t)result->input_bytes,
                                          "workspace_bytes", (json_int_t)result->workspace_bytes));
    }
    return json_pack("{sosbsssssssisi}", "sizes", sizes, "checked", true, "backend",
                     backend_name(ran_on->backend), "device", ran_on->device, "comm", ran_on->comm, "ranks",
                     ran_on->ranks, "threads", ran_on->threads);
}

static cubesum_status sweep(job *self, cubesum_error *error) {
    cubesum_bench_result by_vars[CUBESUM_MAX_VARIABLES + 1];
    size_range range = self->options.vars;
    for (unsigned vars = range.first; vars <= range.last; vars += range.step) {
        cubesum_status status = measure(self, &by_vars[vars], vars, error);
        char size[32];
        snprintf(size, sizeof size, "at 2^%u rows", vars);
        CUBESUM_TRY(status == CUBESUM_FAILED && self->context ? at_place(AT_FILE(size), status, error)
                                                              : status);
        if (self->rank == 0 && !self->options.json)
            CUBESUM_TRY(print_row(self, vars, &by_vars[vars], error));
    }
    return self->rank == 0 && self->options.json ? print_json(sweep_as_json(self, by_vars), error)
                                                 : CUBESUM_OK;
}

cubesum_status run_bench(job *self, cubesum_error *error) {
    if (self->options.vars.is_sweep)
        return sweep(self, error);
    cubesum_bench_result result;
    CUBESUM_TRY(measure(self, &result, self->options.vars.first, error));
    return self->rank == 0 ? report(self, &result, error) : CUBESUM_OK;
}
