#include "false_rows.h"

#include <inttypes.h>

void false_rows_search(const reading *rows, size_t table, const claim_pass *jobs, size_t count) {
    for (chunk piece = {0};
         count > 0 && reader_next_chunk(&rows->readers[table], &piece, 0, reading_flag(rows, table));) {
        table_pass pass = reading_row_pass(rows, table, &piece, PASS_CHECK, jobs, count);
        reading_run(rows, &pass);
    }
}

cubesum_status false_rows_report(reading *rows, size_t table, const cubesum_program *program,
                                 const element *constants, failure first, cubesum_error *error) {
    const trace *read = rows->readers[table].view->trace;
    program_inputs inputs;
    CUBESUM_TRY(reading_gather_row(rows, &inputs, table, first.row, error));
    cubesum_status status = explain_output(program, first.output, constants, &inputs, error);
    if (read->name)
        error_prefix(status, error, "table \"%s\", row %" PRIu64, read->name, first.row);
    else
        error_prefix(status, error, "table %zu, row %" PRIu64, read->number, first.row);
    return failure_agree_on_report(rows->context, status, error);
}

/* The results: the table's flag, and its first failure. */
enum { FLAG_WORD, FAILURE_WORD, RESULT_WORDS };

static void lay_out(void *plan, table_needs *needs) {
    false_rows_plan *self = plan;
    self->constants_at = reading_plan_add_program(needs, self->program);
}

cubesum_status false_rows_plan_make(false_rows_plan *self, planner *total, const trace *table,
                                    const cubesum_program *program, cubesum_error *error) {
    *self = (false_rows_plan){
        .table.depths = 1, .reading = {&self->table, 1, .result_words = RESULT_WORDS}, .program = program};
    CUBESUM_TRY(view_for_program(&self->table.view, total, table, program, error));
    reading_plan_fit(&self->reading, total->machine, lay_out, self);
    reading_plan_add_cost(total, &self->reading);
    reading_plan_add_sweep(total, &self->table, program);
    return CUBESUM_OK;
}

cubesum_status false_rows_check(cubesum_context *context, const false_rows_plan *plan,
                                const cubesum_value *publics, cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    reading rows = {0};
    cubesum_status status = reading_open(&rows, context, &memory, &plan->reading, error);
    if (status == CUBESUM_OK)
        program_constants(plan->program, (element *)(rows.presets + plan->constants_at), publics);
    CUBESUM_TRY(reading_start(&rows, context, status, 0, error));
    context_begin_work(context, "searching", reading_plan_cells(&plan->reading));
    claim_pass job = {plan->program->code, reading_preset(&rows, plan->constants_at),
                      .failure = rows.results.words + FAILURE_WORD};
    false_rows_search(&rows, 0, &job, 1);
    failure first;
    CUBESUM_TRY(failure_find_first(context, &first, rows.results.words, RESULT_WORDS, error));
    if (!first.is_found)
        return CUBESUM_OK;
    if (first.word == FLAG_WORD)
        return reading_flagged_error(&rows, 0, error);
    return false_rows_report(&rows, 0, plan->program, (element *)(rows.presets + plan->constants_at), first,
                             error);
}
