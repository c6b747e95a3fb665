#include "engine/bench/bench.h"

#include "commands.h"
#include "launch/output.h"
#include "launch/read/statement_file.h"
#include "workloads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static cubesum_status take_workload(statement_file *input, const options *chosen, cubesum_error *error) {
    if (!chosen->has_vars || chosen->rows || chosen->period)
        return BAD_INPUT(error, "a workload needs --vars N, and takes no --rows or --period");
    input->path = chosen->operands[0];
    input->root = workload_statement(input->path, chosen->field ? chosen->field : "koalabear", chosen->vars);
    return input->root ? CUBESUM_OK : NO_MEMORY(error);
}

static cubesum_status take_statement(statement_file *input, const options *chosen, cubesum_error *error) {
    const char *path = chosen->operands[0];
    if (access(path, F_OK) != 0)
        return BAD_INPUT(error, "%s: is neither a file nor one of the workloads " WORKLOAD_NAMES, path);
    if (chosen->has_vars || chosen->field)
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
    printf("rank 0 holds %.1f MiB of input and %.1f MiB of workspace\n",
           (double)result->input_bytes / (1 << 20), (double)result->workspace_bytes / (1 << 20));
    return CUBESUM_OK;
}

static cubesum_status bench(job *self, statement_file *input, cubesum_repeat **repeats,
                            cubesum_error *error) {
    const options *chosen = &self->options;
    CUBESUM_TRY((is_workload(chosen->operands[0]) ? take_workload : take_statement)(input, chosen, error));
    if (chosen->order && json_object_set_new(input->root, "order", json_string_nocheck(chosen->order)) != 0)
        return NO_MEMORY(error);
    CUBESUM_TRY(statement_file_build(input, error));
    if (chosen->rows)
        CUBESUM_TRY(plan_repeats(repeats, input, chosen->period, error));
    CUBESUM_TRY(job_open_context(self, error));
    cubesum_bench_result result;
    CUBESUM_TRY(
        cubesum_internal_bench(self->context, &result, input->statement, &input->data, *repeats, error));
    return self->rank == 0 ? report(self, &result, error) : CUBESUM_OK;
}

cubesum_status run_bench(job *self, cubesum_error *error) {
    statement_file input = {0};
    cubesum_repeat *repeats = NULL;
    cubesum_status status = bench(self, &input, &repeats, error);
    free(repeats);
    statement_file_close(&input);
    return status;
}
