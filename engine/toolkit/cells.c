#include "cells.h"

#include "engine/base/fingerprint.h"

bool cells_are_plain(const cubesum_program *program) {
    bool are_plain = true;
    for (uint32_t i = 0; i < program->code.length; i++)
        are_plain &=
            program->code.instructions[i].op == OP_COLUMN || program->code.instructions[i].op == OP_OUTPUT;
    return are_plain;
}

static cubesum_status find_places(cells_plan *self, arena *memory, cubesum_error *error) {
    const bytecode *code = &self->program->code;
    ARENA_TRY(self->places, memory, self->width + (size_t)code->slots, error);
    uint32_t *in_slots = self->places + self->width;
    for (const instruction *each = code->instructions; each < code->instructions + code->length; each++) {
        if (each->op == OP_COLUMN)
            in_slots[each->slot] = each->a;
        else
            self->places[each->b] = in_slots[each->a];
    }
    return CUBESUM_OK;
}

static void lay_out(void *plan, table_needs *needs) {
    cells_plan *self = plan;
    if (self->program)
        self->constants_at = reading_plan_add_program(needs, self->program);
    self->list_at = workspace_reserve(needs->presets, self->places ? self->width : 0, sizeof(column));
}

static size_t window_bytes(const cells_plan *self) {
    return workspace_aligned(self->window_rows * self->width * sizeof(element));
}

cubesum_status cells_plan_make(cells_plan *self, planner *total, const trace *table,
                               const cubesum_program *program, cubesum_error *error) {
    *self = (cells_plan){.table.depths = 1,
                         .reading = {&self->table, .table_count = 1},
                         .program = program,
                         .width = program ? (uint32_t)program->info.output_count : table->column_count};
    CUBESUM_TRY(view_for_program(&self->table.view, total, table, program, error));
    if (program && cells_are_plain(program))
        CUBESUM_TRY(find_places(self, total->memory, error));
    /* The table is fitted beside a window of one row, which then takes a part of what is left. */
    self->window_rows = program && !self->places;
    machine beside = machine_holding(total->machine, window_bytes(self));
    reading_plan_fit(&self->reading, beside, lay_out, self);
    size_t left = bytes_left(machine_budget(&beside).most, self->reading.bytes);
    if (self->window_rows) {
        uint64_t rows =
            min_u64(machine_chunk_bytes(&total->machine), left) / 4 / (self->width * sizeof(element));
        self->window_rows = max_u64(min_u64(rows, table->shard.rows), 1);
    }
    planner_add_memory(total, add_bytes(self->reading.bytes, window_bytes(self)));
    reading_plan_add_cost(total, &self->reading);
    reading_plan_add_sweep(total, &self->table, program);
    planner_add_collect(total, 1);
    return CUBESUM_OK;
}

static cubesum_status open_own(cell_sweep *self, cubesum_context *context, arena *memory,
                               cubesum_error *error) {
    const cells_plan *plan = self->plan;
    CUBESUM_TRY(reading_open(&self->reading, context, memory, &plan->reading, error));
    context_begin_work(context, "computing rows", reading_plan_cells(&plan->reading));
    if (!plan->program)
        return CUBESUM_OK;
    element *constants = (element *)(self->reading.presets + plan->constants_at);
    program_claim_constants(plan->program, constants, &(claim_inputs){.publics = self->publics});
    self->fingerprint =
        fingerprint_bytes(fingerprint_number(self->fingerprint, plan->program->code.id[0]), constants,
                          program_constant_count(plan->program) * sizeof *constants);
    for (uint32_t i = 0; plan->places && i < plan->width; i++)
        ((column *)(self->reading.presets + plan->list_at))[i] =
            self->reading.readers->columns[plan->places[i]];
    return workspace_take(context, memory, &self->window, window_bytes(plan), error);
}

cubesum_status cells_sweep(cell_sweep *self, cubesum_context *context, arena *memory, cubesum_error *error) {
    cubesum_status status = open_own(self, context, memory, error);
    CUBESUM_TRY(reading_start(&self->reading, context, status, self->fingerprint, error));
    const cells_plan *plan = self->plan;
    const reading *rows = &self->reading;
    uint64_t *flag = reading_flag(rows, 0);
    column_set plain = rows->readers->unfolded;
    plain.list = plan->places ? reading_preset(rows, plan->list_at) : plain.list;
    plain.count = plan->width;
    for (chunk piece = {0}; reader_next_chunk(rows->readers, &piece, 0, flag);) {
        if (!plan->window_rows)
            self->visit(self->user, &plain, piece.first_subcube, piece.rows.rows, flag);
        for (uint64_t done = 0; plan->window_rows && done < piece.rows.rows; done += plan->window_rows) {
            output_store window = {self->window, done,
                                   .rows = min_u64(plan->window_rows, piece.rows.rows - done)};
            claim_pass job = {plan->program->code, reading_preset(rows, plan->constants_at),
                              .outputs = window};
            table_pass pass = reading_row_pass(rows, 0, &piece, PASS_OUTPUTS, &job, 1);
            reading_run(rows, &pass);
            column_set cells = folded_columns(window.values, window.rows, plan->width);
            self->visit(self->user, &cells, piece.first_subcube + done, window.rows, flag);
        }
    }
    return CUBESUM_OK;
}
