#include "digits.h"

#include "engine/statement/count_bounds.h"

cubesum_status digits_plan_make(digits_plan *self, planner *total, const instance *claimed,
                                const trace *traces, cubesum_error *error) {
    ARENA_TRY(self->tables, total->memory, claimed->forest.tree_count, error);
    for (size_t i = 0; i < claimed->system->table_count; i++) {
        const cubesum_program *values = claimed->system->tables[i].digits.values;
        if (values && claimed->tables[i].height > 0)
            CUBESUM_TRY(
                cells_plan_make(&self->tables[self->table_count++], total, &traces[i], values, error));
    }
    return CUBESUM_OK;
}

typedef struct digit_writer {
    backend *main;
    const trace *rows;
    const digit_list *list;
} digit_writer;

static void write_rows(void *user, const column_set *cells, uint64_t first, uint64_t rows,
                       uint64_t *saw_bad_word) {
    (void)saw_bad_word;
    const digit_writer *self = user;
    digit_job job = {*cells, .rows = rows,
                     .out =
                         source_run(self->rows->field, &self->rows->sources[self->rows->source_count - 1])};
    job.out.first.data += first * job.out.first.stride;
    for (; job.index < self->list->count; job.index++, job.out.first.data += job.digits * job.out.pitch) {
        uint64_t bound = self->list->bounds[job.index];
        job.digits = count_digits(bound);
        job.last_bit = count_last_bit(bound);
        job.last_weight = count_last_digit_weight(bound);
        backend_kernels(self->main, self->rows->field)->write_digits(self->main, &job);
    }
}

cubesum_status digits_write(cubesum_context *context, const digits_plan *plan, const instance *claimed,
                            cubesum_error *error) {
    for (const cells_plan *table = plan->tables; table < plan->tables + plan->table_count; table++) {
        SCOPED(arena_free) arena memory = {0};
        const trace *rows = table->table.view.trace;
        digit_writer writer = {context->main, rows, &claimed->system->tables[rows->number].digits};
        cell_sweep cells = {.plan = table, .publics = claimed->publics, .visit = write_rows, .user = &writer};
        CUBESUM_TRY(cells_sweep(&cells, context, &memory, error));
        CUBESUM_TRY(reading_check_flags(&cells.reading, error));
    }
    return CUBESUM_OK;
}
