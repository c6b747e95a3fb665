#include "reading_plan.h"

#include "fit.h"
#include "next_rows.h"

typedef struct layout_call {
    reading_plan *plan;
    const machine *rank;
    table_layout lay_out;
    void *job;
} layout_call;

static size_t next_row_bytes(const trace_view *view, uint64_t rows) {
    return view_dense_columns(view, NULL, NULL, view->trace->column_count, view->next_count, rows);
}

/* Gives what the table takes beside the block's buffers and presets. */
static stream_needs lay_out_table(const layout_call *call, size_t index, stream_plan how, size_t *buffers,
                                  size_t *presets, size_t *idle) {
    reader_plan *table = &call->plan->tables[index];
    const trace_view *view = &table->view;
    table_needs needs = {call->rank, index, view, how, .buffers = buffers, .presets = presets, .idle = idle};
    bool streams = how.chunk_rows > 0;
    table->landing_bytes = streams ? reader_landing_bytes(call->rank, view, how) : 0;
    if (streams) {
        needs.chunk = trace_buffer_bytes(view->trace, reader_buffer_rows(view, how));
        table->landing_at = workspace_reserve(&needs.chunk, table->landing_bytes, 1);
        table->next_rows_at = workspace_reserve(&needs.chunk, next_row_bytes(view, how.chunk_rows), 1);
        table->successors_at = workspace_reserve(buffers, next_row_bytes(view, run_count(view->shard)), 1);
    }
    call->lay_out(call->job, &needs);
    size_t next_bytes = streams ? 0 : next_row_bytes(view, view->shard.rows);
    table->spare_at = workspace_reserve(buffers, max_u64(needs.spare_bytes, next_bytes), 1);
    table->list_at =
        workspace_reserve(presets, view->width + (size_t)view->next_count * (1 + streams), sizeof(column));
    table->places_at =
        workspace_reserve(presets, view->next_count ? view->trace->column_count : 0, sizeof(uint32_t));
    table->patterns_at = workspace_reserve(presets, patterns_bytes(&view->patterns), 1);
    return (stream_needs){streams ? 0 : view->trace->copy_bytes, needs.chunk,
                          workspace_aligned(needs.scratch_bytes)};
}

static stream_needs measure(void *call, size_t table, stream_plan how) {
    size_t block = 0;
    stream_needs needs = lay_out_table(call, table, how, &block, &block, &block);
    needs.kept = add_bytes(needs.kept, block);
    return needs;
}

static void lay_out_block(const layout_call *call) {
    reading_plan *self = call->plan;
    size_t block = 0, presets = 0, idle = 0, copy_bytes = 0, chunk_bytes = self->scratch_bytes = 0;
    for (size_t i = 0; i < self->table_count; i++) {
        stream_needs needs = lay_out_table(call, i, self->tables[i].stream, &block, &presets, &idle);
        copy_bytes = add_bytes(copy_bytes, needs.kept);
        chunk_bytes = max_u64(chunk_bytes, needs.chunk);
        self->scratch_bytes = max_u64(self->scratch_bytes, needs.scratch);
    }
    self->chunk_at = workspace_reserve(&block, chunk_bytes, 1);
    self->scratch_at = workspace_reserve(&block, self->scratch_bytes, 1);
    self->results_at = workspace_reserve(&block, self->result_words, sizeof(uint64_t));
    self->mail_at = workspace_reserve(&block, self->mail_bytes, 1);
    self->presets_at = workspace_reserve(&block, self->preset_bytes = presets, 1);
    self->idle_at = workspace_reserve(&block, self->borrowed_bytes = idle, 1);
    self->block_bytes = block;
    self->bytes = add_bytes(block, copy_bytes);
}

void reading_plan_fit(reading_plan *self, machine rank, table_layout lay_out, void *job) {
    layout_call call = {self, &rank, lay_out, job};
    /* The results also take a flag a table, and a gathered row. */
    self->result_words = max_u64(self->result_words, self->table_count);
    self->mail_bytes =
        max_u64(self->mail_bytes,
                next_rows_plan(self->tables, self->table_count, rank.rank, rank.ranks, 0).mail_bytes);
    bool is_forced = rank.tuning.streamed_folds > 0;
    for (const reader_plan *table = self->tables; table < self->tables + self->table_count; table++) {
        self->result_words = max_u64(self->result_words, (size_t)table->view.width * ELEMENT_WORDS);
        is_forced |= fit_must_stream(table);
    }
    lay_out_block(&call);
    if (!is_forced && self->bytes <= machine_budget(&rank).aim)
        return;
    machine with_results = machine_holding(rank, workspace_aligned(self->result_words * sizeof(uint64_t)) +
                                                     workspace_aligned(self->mail_bytes));
    fit_streams(&with_results, self->tables, self->table_count, measure, &call);
    lay_out_block(&call);
}

void reading_plan_lend(reading_plan *self, size_t wanted, size_t most) {
    size_t more = min_u64(bytes_left(wanted, self->borrowed_bytes), bytes_left(most, self->bytes));
    self->borrowed_bytes += more;
    self->block_bytes += more;
    self->bytes += more;
}

size_t reading_plan_add_program(table_needs *needs, const cubesum_program *program) {
    uint64_t rows =
        min_u64(needs->view->shard.rows, needs->stream.chunk_rows ? needs->stream.chunk_rows : UINT64_MAX);
    needs->scratch_bytes = machine_scratch_bytes(needs->rank, ON_DEVICE, &program->code, rows);
    return workspace_reserve(needs->presets, program_constant_count(program), sizeof(element));
}

void reading_plan_add_own_cost(planner *total, const reading_plan *self) {
    planner_add_memory(total, self->bytes);
    for (size_t i = 0; i < self->table_count; i++)
        if (!reader_streams(&self->tables[i]))
            trace_add_cost(total, self->tables[i].view.trace, false);
}

void reading_plan_add_cost(planner *total, const reading_plan *self) {
    reading_plan_add_own_cost(total, self);
    planner_add_agreement(total);
    const machine *rank = &total->machine;
    for (uint64_t turn = 0;; turn++) {
        next_rows_turn each = next_rows_plan(self->tables, self->table_count, rank->rank, rank->ranks, turn);
        if (each.bounds.longest == 0)
            return;
        planner_add_exchange(total, each.sent_bytes);
    }
}

/* A value in the base field takes about a quarter of the time of one in the extension. */
void reading_plan_add_sweep(planner *total, const reader_plan *table, const cubesum_program *program) {
    double rows = (double)table->view.shard.rows;
    if (reader_streams(table))
        trace_add_cost(total, table->view.trace, true);
    total->cost.work[WORK_SWEPT_BYTES] += rows * (double)table->view.row_bytes;
    if (program)
        total->cost.work[WORK_INSTRUCTIONS] +=
            rows * program->code.length / (program->code.level == BASE_NEVER ? 1 : 4);
}

double reading_plan_cells(const reading_plan *self) {
    double cells = 0;
    for (const reader_plan *table = self->tables; table < self->tables + self->table_count; table++)
        cells += (double)table->view.shard.rows * table->view.width;
    return cells;
}
