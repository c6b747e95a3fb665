#include "lane_store.h"

#include "engine/math/subgroup.h"

/* A part's hash takes whole blocks of this many lanes. */
enum { LEAST_STAGED_LANES = HASHED_BYTES_AT_ONCE / sizeof(uint32_t) };

lane_plan lane_plan_make(lane_source source, const machine *rank, bool is_kept) {
    const lane_layout *layout = source.layout;
    lane_plan plan = {source,
                      shard_first_slab(layout->slabs, rank->rank, rank->ranks),
                      shard_first_slab(layout->slabs, rank->rank + 1, rank->ranks),
                      .has_common = rank->rank == 0,
                      is_kept,
                      .lane_bytes = (size_t)layout->field->info.word_bytes << layout->lane_bits};
    plan.lanes = (plan.end_slab - plan.first_slab) * layout->slab_lanes +
                 (plan.has_common ? lanes_of_part(layout, layout->slabs) : 0);
    return plan;
}

static staging_plan staging_of(const lane_plan *plan, const machine *rank, uint64_t lanes) {
    const lane_layout *layout = plan->source.layout;
    staging_plan made = {
        .lanes = min_u64(lanes, max_u64(layout->slab_lanes, lanes_of_part(layout, layout->slabs)))};
    size_t good_chunk = min_u64(machine_chunk_bytes(rank), made.lanes * plan->lane_bytes / 4);
    for (size_t i = 0; i < layout->table_count; i++) {
        const trace *table = &plan->source.traces[i];
        size_t run_bytes = RUN_ROWS * table->row_bytes;
        if (table->copy_bytes > 0 && layout->tables[i].width > 0)
            made.chunk_bytes =
                max_u64(made.chunk_bytes,
                        max_u64(run_bytes, min_u64(good_chunk, layout->tables[i].rows * table->row_bytes)));
    }
    made.chunk_bytes = workspace_aligned(made.chunk_bytes);
    made.bytes =
        made.chunk_bytes + (plan->is_kept ? 0 : 3 * min_u64(made.lanes, plan->lanes) * plan->lane_bytes);
    return made;
}

staging_plan staging_plan_make(const lane_plan *plan, const machine *rank, size_t spare) {
    staging_plan least = staging_of(plan, rank, plan->is_kept ? UINT32_MAX : LEAST_STAGED_LANES),
                 chosen = least;
    for (;;) {
        staging_plan larger = staging_of(plan, rank, 2 * chosen.lanes);
        if (rank->tuning.streamed_folds || larger.lanes == chosen.lanes || larger.bytes - least.bytes > spare)
            return chosen;
        chosen = larger;
    }
}

void lane_plan_add_sweep(planner *total, const lane_plan *self, bool is_first) {
    const lane_layout *layout = self->source.layout;
    bool fills = is_first || !self->is_kept;
    total->cost.work[WORK_SWEPT_BYTES] += (fills ? 3.0 : 1.0) * (double)(self->lanes * self->lane_bytes);
    for (size_t i = 0; fills && i < layout->table_count; i++)
        if (self->source.traces[i].copy_bytes > 0 && layout->tables[i].width > 0)
            trace_add_cost(total, &self->source.traces[i], true);
}

run_band lane_stretch_band(const lane_stretch *self, const lane_layout *layout, const laid_table *table,
                           table_band *wanted) {
    uint64_t lane_runs = power_of_two(layout->lane_bits - RUN_BITS), pitch = table->rows / RUN_ROWS;
    uint64_t own_first = self->first * lane_runs, runs = self->count * lane_runs,
             origin = table->first_cell / RUN_ROWS;
    uint64_t first = max_u64(own_first, origin + wanted->first_column * pitch);
    uint64_t end = min_u64(own_first + runs, origin + wanted->end_column * pitch);
    if (first >= end)
        return (run_band){0};
    wanted->first_column = (uint32_t)((first - origin) / pitch);
    wanted->end_column = (uint32_t)divide_up(end - origin, pitch);
    origin += wanted->first_column * pitch;
    if (wanted->end_column == wanted->first_column + 1) {
        wanted->first_run = max_u64(wanted->first_run, first - origin);
        wanted->end_run = min_u64(wanted->end_run, end - origin);
    }
    if (wanted->first_run >= wanted->end_run)
        return (run_band){0};
    return (run_band){origin + wanted->first_run - own_first, pitch, wanted->end_run - wanted->first_run,
                      runs, wanted->end_column - wanted->first_column};
}

static const lane_layout *layout_of(const lane_reader *self) { return self->plan->source.layout; }

static void launch_fills(lane_reader *self) {
    backend *main = self->context->main;
    if (self->job_count > 0)
        backend_kernels(main, layout_of(self)->field)->fill_cells(main, self->jobs, self->job_count);
    self->job_count = 0;
}

static bool can_read(const lane_reader *self) { return self->failure.status == CUBESUM_OK; }

/* The job is for all of the source's rows, of which this reads a chunk at a time. */
static void fill_by_chunks(lane_reader *self, const trace *table, const cubesum_source *source,
                           cell_fill whole) {
    trace from = *table, held;
    from.sources = source;
    from.source_count = 1;
    from.row_bytes = source->columns * source_value_bytes(table->field, source);
    uint64_t chunk_runs = self->staging.chunk_bytes / (RUN_ROWS * from.row_bytes);
    cubesum_source copy;
    trace_in_given_buffer(self->context, &held, &copy, &from, self->staged, chunk_runs * RUN_ROWS);
    for (uint64_t run = 0; run < whole.band.runs && can_read(self); run += chunk_runs) {
        cell_fill *job = &self->jobs[self->job_count++];
        *job = whole;
        job->band.first += run;
        job->band.runs = min_u64(chunk_runs, whole.band.runs - run);
        job->from = trace_run(&held);
        job->first_row = 0;
        job->run_stride = RUN_ROWS;
        job->rows = min_u64(bytes_left(whole.rows, run * RUN_ROWS), job->band.runs * RUN_ROWS);
        row_map window = {whole.first_row + run * whole.run_stride, RUN_ROWS, whole.run_stride};
        (void)trace_read(self->context, &held, 0, &from, window, job->rows, &self->failure);
        launch_fills(self);
    }
}

static void fill_source(lane_reader *self, const lane_stretch *stretch, size_t index,
                        const cubesum_source *source, table_band wanted) {
    const lane_plan *plan = self->plan;
    const lane_layout *layout = layout_of(self);
    const laid_table *table = &layout->tables[index];
    uint32_t first_column = wanted.first_column;
    cell_fill job = {lane_stretch_band(stretch, layout, table, &wanted), .cells = stretch->cells};
    if (job.band.runs == 0)
        return;
    bool is_interleaved = table->is_split && layout->order == CUBESUM_HIGH;
    uint64_t slab = table->is_split ? stretch->part - plan->first_slab : 0;
    uint64_t rows =
        min_u64(table->rows, row_map_below(lanes_row_map(layout, stretch->part, table), table->height));
    job.first_word_column = wanted.first_column - first_column;
    job.run_stride = (uint64_t)RUN_ROWS * (is_interleaved ? plan->end_slab - plan->first_slab : 1);
    job.first_row = slab * (is_interleaved ? RUN_ROWS : table->rows) + wanted.first_run * job.run_stride;
    job.rows = min_u64(bytes_left(rows, wanted.first_run * RUN_ROWS), job.band.runs * RUN_ROWS);
    job.saw_bad_word = self->flags + (self->is_first ? index : 0);
    job.from = source_run(layout->field, source);

    if (self->job_count == QUEUED_JOBS)
        launch_fills(self);
    if (job.rows > 0 && source->origin != source_origin_in_place(self->context->main != self->context->host))
        fill_by_chunks(self, &plan->source.traces[index], source, job);
    else if (job.rows == 0 || source_check_address(self->context->main, source, &self->failure) == CUBESUM_OK)
        self->jobs[self->job_count++] = job;
}

static void fill_table(lane_reader *self, const lane_stretch *stretch, size_t index) {
    const lane_source *all = &self->plan->source;
    table_band wanted = {.end_run = all->layout->tables[index].rows / RUN_ROWS};
    size_t first_column = 0;
    FOR_EACH_SOURCE(source, &all->traces[index]) {
        if (can_read(self) && (!all->airs || all->airs[index].is_witness[first_column] == all->of_witness)) {
            wanted.first_column = wanted.end_column;
            wanted.end_column += (uint32_t)source->columns *
                                 (source->type == CUBESUM_EXT ? all->layout->field->info.degree : 1);
            fill_source(self, stretch, index, source, wanted);
        }
        first_column += source->columns;
    }
}

static void fill(lane_reader *self, const lane_stretch *stretch) {
    const lane_layout *layout = layout_of(self);
    backend *main = self->context->main;
    for (size_t i = 0; i < layout->table_count; i++)
        if (lanes_part_has(layout, stretch->part, &layout->tables[i]))
            fill_table(self, stretch, i);
    launch_fills(self);
    size_t bytes = stretch->count * self->plan->lane_bytes;
    size_t used = (stretch->part < layout->slabs ? layout->slab_cells : layout->common_cells) *
                      layout->field->info.word_bytes -
                  stretch->first * self->plan->lane_bytes;
    if (used < bytes)
        main->ops->clear(main, stretch->cells + used, bytes - used);
    if (can_read(self))
        (void)context_advance(self->context, (double)stretch->count, &self->failure);
    if (!can_read(self))
        backend_upload(main, self->flags, &(uint64_t){1}, sizeof *self->flags);
}

bool lane_reader_next(lane_reader *self, lane_stretch *stretch) {
    const lane_plan *plan = self->plan;
    const lane_layout *layout = layout_of(self);
    uint64_t own = stretch->first_own + stretch->count,
             in_slabs = (plan->end_slab - plan->first_slab) * layout->slab_lanes;
    if (own == plan->lanes)
        return false;
    *stretch = own < in_slabs ? (lane_stretch){plan->first_slab + (unsigned)(own / layout->slab_lanes),
                                               .first = own % layout->slab_lanes}
                              : (lane_stretch){layout->slabs, .first = own - in_slabs};
    stretch->first_own = own;
    stretch->count = min_u64(self->staging.lanes, lanes_of_part(layout, stretch->part) - stretch->first);
    uint64_t held = plan->is_kept ? plan->lanes : min_u64(self->staging.lanes, plan->lanes),
             place = plan->is_kept ? own : 0;
    char *block = plan->is_kept ? self->kept : self->staged + self->staging.chunk_bytes;
    stretch->cells = block + place * plan->lane_bytes;
    stretch->codewords = block + (held + 2 * place) * plan->lane_bytes;
    if (self->is_first || !plan->is_kept)
        fill(self, stretch);
    return true;
}

/* The first half of the positions is the subgroup, and the second its coset. */
void lane_reader_encode(const lane_reader *self, const lane_stretch *stretch) {
    const lane_layout *layout = layout_of(self);
    const field_ops *field = layout->field;
    size_t bytes = self->plan->lane_bytes;
    ntt_job job = {{stretch->cells, stretch->codewords, bytes, 2 * bytes, (uint32_t)stretch->count,
                    layout->lane_bits, field->info.word_bytes},
                   .shift = field->one,
                   .scale = field->one,
                   .ratio = field->one};
    backend_kernels(self->context->main, field)->transform(self->context->main, &job);
    job.columns.to += bytes;
    job.shift = subgroup_generator(field, layout->lane_bits + 1);
    backend_kernels(self->context->main, field)->transform(self->context->main, &job);
}

cubesum_status lane_reader_error(const lane_reader *self, size_t flag, cubesum_error *error) {
    if (error && !can_read(self))
        *error = self->failure;
    CUBESUM_TRY(comm_agree(self->context->comm, self->failure.status, 0, error));
    return self->is_first ? error_bad_word("table", flag, error) : FAULTY_MACHINE(error, BAD_WORD);
}
