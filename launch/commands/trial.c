#include "trial.h"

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
        return BAD_INPUT(error, "%.300s: is neither a file nor one of the workloads %s", path,
                         list_workloads(path).text);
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

cubesum_status trial_open(trial *self, const options *chosen, unsigned vars, cubesum_error *error) {
    statement_file *input = &self->input;
    const char *name = chosen->operands[0];
    CUBESUM_TRY(is_workload(name) ? take_workload(input, chosen, vars, error)
                                  : take_statement(input, chosen, error));
    if (chosen->order && json_object_set_new(input->root, "order", json_string_nocheck(chosen->order)) != 0)
        return NO_MEMORY(error);
    if (chosen->has_skip &&
        json_object_set_new(input->root, "skip", json_integer((json_int_t)chosen->skip)) != 0)
        return NO_MEMORY(error);
    CUBESUM_TRY(statement_file_build(input, error));
    if (chosen->rows)
        CUBESUM_TRY(plan_repeats(&self->repeats, input, chosen->period, error));
    self->job = (cubesum_bench_job){workload_subject(name), input->statement, &input->data, self->repeats,
                                    chosen->origin};
    return CUBESUM_OK;
}

void trial_close(trial *self) {
    free(self->repeats);
    statement_file_close(&self->input);
}
