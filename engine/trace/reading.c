#include "reading.h"

#include "engine/base/fingerprint.h"
#include "next_rows.h"

static cubesum_status open_reader(reading *self, arena *memory, reader *table, cubesum_error *error) {
    const reader_plan *plan = table->plan;
    const trace_view *view = table->view;
    bool streams = reader_streams(plan);
    CUBESUM_TRY(streams ? trace_in_buffer(self->context, memory, &table->held, reading_chunk_buffer(self, 0),
                                          reader_buffer_rows(view, plan->stream), error)
                        : trace_load(self->context, memory, &table->held, error));
    table->landing = *view->trace;
    if (plan->landing_bytes > 0)
        CUBESUM_TRY(trace_in_buffer(self->context, memory, &table->landing,
                                    reading_chunk_buffer(self, plan->landing_at),
                                    reader_buffer_rows(view, plan->stream), error));
    table->columns = (column *)(self->presets + plan->list_at);
    reader_list_columns(table,
                        streams ? reading_chunk_buffer(self, plan->next_rows_at)
                                : reading_buffer(self, plan->spare_at),
                        reading_buffer(self, plan->successors_at));
    table->unfolded.list = reading_preset(self, plan->list_at);
    table->next_places = reading_preset(self, plan->places_at);
    if (view->next_count > 0)
        memcpy(self->presets + plan->places_at, view->next_places,
               view->trace->column_count * sizeof(uint32_t));
    if (view->patterns.count == 0)
        return CUBESUM_OK;
    patterns_start(&view->patterns, (row_pattern *)(self->presets + plan->patterns_at));
    ARENA_TRY(table->row_patterns, memory, view->patterns.count, error);
    return CUBESUM_OK;
}

cubesum_status reading_open(reading *self, cubesum_context *context, arena *memory, const reading_plan *plan,
                            cubesum_error *error) {
    self->context = context;
    self->plan = plan;
    CUBESUM_TRY(workspace_check_limit(context, plan->bytes, error));
    CUBESUM_TRY(workspace_take(context, memory, &self->block, plan->block_bytes, error));
    self->presets = arena_take(memory, plan->preset_bytes, 1);
    self->results = (result_buffer){reading_buffer(self, plan->results_at),
                                    arena_take_unset(memory, plan->result_words, sizeof(uint64_t))};
    self->queued = ARENA_ARRAY(memory, table_pass, plan->table_count);
    self->copies = ARENA_ARRAY(memory, row_copy, 2 * plan->table_count);
    ARENA_TRY(self->readers, memory, plan->table_count, error);
    for (size_t i = 0; i < plan->table_count; i++) {
        const trace_view *view = &plan->tables[i].view;
        self->readers[i] = (reader){context, &plan->tables[i], view, &self->failure, .held = *view->trace};
        CUBESUM_TRY(open_reader(self, memory, &self->readers[i], error));
    }
    context->main->ops->clear(context->main, self->results.words, plan->result_words * sizeof(uint64_t));
    return backend_status(context->main, error);
}

void reading_upload_presets(const reading *self) {
    backend_upload(self->context->main, reading_preset(self, 0), self->presets, self->plan->preset_bytes);
}

static uint64_t fingerprint_of(const reading *self, uint64_t print) {
    for (const reader *table = self->readers; table < self->readers + self->plan->table_count; table++) {
        const trace_view *view = table->view;
        uint64_t shape[] = {view->trace->field->id, view->shard.order, view->shard.height,
                            view->shard.variables,  view->row_bytes,   view->width,
                            view->trace->next,      view->shard.slabs};
        for (size_t i = 0; i < sizeof shape / sizeof *shape; i++)
            print = fingerprint_number(print, shape[i]);
        for (uint32_t i = 0; i < view->patterns.count; i++)
            print = fingerprint_bytes(print, view->patterns.items[i].values,
                                      view->patterns.items[i].period * sizeof(uint64_t));
        /* Rows travel between ranks as they are stored. */
        for (uint32_t i = 0; i < view->trace->column_count; i++)
            print = fingerprint_number(print, table->columns[i].is_canonical);
    }
    return print;
}

cubesum_status reading_start(reading *self, cubesum_context *context, cubesum_status status,
                             uint64_t fingerprint, cubesum_error *error) {
    if (status == CUBESUM_OK) {
        reading_upload_presets(self);
        status = backend_status(context->main, error);
    }
    bool is_compared = status == CUBESUM_OK && context->comm->ranks > 1;
    CUBESUM_TRY(
        comm_agree(context->comm, status, is_compared ? fingerprint_of(self, fingerprint) : 0, error));
    return reading_copy_next_rows(self, error);
}

cubesum_status reading_copy_next_rows(reading *self, cubesum_error *error) {
    return next_rows_copy(self->readers, self->plan->table_count, reading_buffer(self, self->plan->mail_at),
                          self->copies, error);
}

table_pass reading_row_pass(const reading *self, size_t table, const chunk *piece, pass_kind kind,
                            const claim_pass *claims, size_t count) {
    const reader *rows = &self->readers[table];
    shard all = rows->view->shard;
    hypercube cube = view_hypercube(rows->view);
    table_pass pass = {
        .kind = kind,
        .columns = rows->unfolded,
        .fold = shard_subcubes(piece->rows, 0),
        .look = shard_subcubes(piece->rows, 0),
        .rest = all.map,
        .rest_variables = all.variables,
        .next_places = rows->next_places,
        .selectors = view_selectors(rows->view, &cube, all, reading_preset(self, rows->plan->patterns_at)),
        .claims = claims,
        .claim_count = count,
        .always_runs_compiled = self->context->tuning.always_runs_compiled,
        .saw_bad_word = reading_flag(self, table),
        .scratch = reading_buffer(self, self->plan->scratch_at),
        .scratch_bytes = self->plan->scratch_bytes};
    pass.rest.first = row_map_at(all.map, piece->window.first);
    chunk_narrow_selectors(piece, &pass.selectors);
    return pass;
}

static const kernel_ops *kernels(const reading *self) {
    return backend_kernels(self->context->main, self->readers->held.field);
}

void reading_run(const reading *self, const table_pass *pass) {
    kernels(self)->run_passes(self->context->main, pass, 1);
}

void reading_queue(reading *self, const table_pass *pass) { self->queued[self->queued_count++] = *pass; }

void reading_launch(reading *self, location where) {
    backend *runner = context_backend(self->context, where);
    backend_kernels(runner, self->readers->held.field)->run_passes(runner, self->queued, self->queued_count);
    self->queued_count = 0;
}

const table_pass *reading_take_queued(reading *self) {
    self->queued_count = 0;
    return self->queued;
}

cubesum_status reading_status(const reading *self, cubesum_error *error) {
    if (error && self->failure.status != CUBESUM_OK)
        *error = self->failure;
    return self->failure.status;
}

static cubesum_status agree_on_reading(reading *self, cubesum_error *error) {
    return comm_agree(self->context->comm, reading_status(self, error), 0, error);
}

cubesum_status reading_flagged_error(reading *self, size_t table, cubesum_error *error) {
    CUBESUM_TRY(agree_on_reading(self, error));
    return error_bad_word("table", self->plan->tables[table].view.trace->number, error);
}

cubesum_status reading_check_flags(reading *self, cubesum_error *error) {
    CUBESUM_TRY(context_collect(self->context, self->results.totals, self->results.words,
                                self->plan->table_count, error));
    for (size_t i = 0; i < self->plan->table_count; i++)
        if (self->results.totals[i])
            return reading_flagged_error(self, i, error);
    return CUBESUM_OK;
}

static void copy_own_row(const reading *self, const reader *table, uint64_t row) {
    if (reader_streams(table->plan)) {
        chunk piece = chunk_at(table->view->shard, 0, row, 1);
        reader_load_chunk(table, &piece);
        row = 0;
    }
    row_range to = matrix_rows((element *)self->results.words, table->view->width, (row_map){0, 1, 1});
    row_copy job = {to, {.list = table->unfolded.list, .rows = {row, 1, 1}}, 1, table->view->width, false};
    kernels(self)->copy_rows(self->context->main, &job, 1);
}

cubesum_status reading_gather_row(reading *self, program_inputs *inputs, size_t table, uint64_t row,
                                  cubesum_error *error) {
    const reader *rows = &self->readers[table];
    const trace_view *view = rows->view;
    const field_ops *field = view->trace->field;
    uint64_t own_row = shard_rows_below(view->shard, row);
    if (shard_rows_below(view->shard, row + 1) > own_row)
        copy_own_row(self, rows, own_row);
    CUBESUM_TRY(agree_on_reading(self, error));
    CUBESUM_TRY(context_collect(self->context, self->results.totals, self->results.words,
                                max_u64((size_t)view->width * ELEMENT_WORDS, 1), error));
    element *values = (element *)self->results.totals;
    for (uint32_t i = 0; i < view->width; i++)
        if (rows->columns[i].is_canonical)
            values[i] = field->from_canonical(values[i]);
    patterns_on_row(&view->patterns, self->row_selectors, rows->row_patterns, row);
    *inputs = (program_inputs){values, self->row_selectors, view->next_places, rows->row_patterns};
    return CUBESUM_OK;
}
