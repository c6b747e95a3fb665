#include "reader.h"

uint64_t reader_buffer_rows(const trace_view *view, stream_plan how) {
    uint64_t ranges = view->shard.order == CUBESUM_LOW ? 1 : power_of_two(how.depth);
    return how.chunk_rows + (view->next_count ? ranges : 0);
}

/* A copy from device memory takes the back end's descriptors, which the work beside it is using. */
size_t reader_landing_bytes(const machine *rank, const trace_view *view, stream_plan how) {
    bool comes_from_host = false;
    FOR_EACH_SOURCE(source, view->trace) {
        if (source->origin == CUBESUM_DEVICE)
            return 0;
        comes_from_host |= source->origin != CUBESUM_RANDOM;
    }
    bool lands =
        rank->is_gpu && comes_from_host && view->trace->copy_bytes > 0 && how.chunk_rows < view->shard.rows;
    return lands ? trace_buffer_bytes(view->trace, reader_buffer_rows(view, how)) : 0;
}

/* Next rows are copied as they are stored. */
static void list_copies(const reader *self, column *copies, const char *buffer, uint64_t rows) {
    const trace_view *view = self->view;
    view_dense_columns(view, copies, buffer, self->held.column_count, view->next_count, rows);
    for (uint32_t i = 0; i < view->next_count; i++)
        copies[i].is_canonical = self->columns[view->width + i].is_canonical;
}

void reader_list_columns(reader *self, const char *next_rows, const char *successors) {
    const trace_view *view = self->view;
    column *own = self->columns, *copied = own + view->width;
    FOR_EACH_SOURCE(source, &self->held) {
        for (size_t i = 0; i < source->columns; i++, own++) {
            *own = source_column(self->held.field, source, i);
            if (view->next_places[own - self->columns])
                *copied++ = *own;
        }
    }
    bool streams = reader_streams(self->plan);
    list_copies(self, own, next_rows, streams ? self->plan->stream.chunk_rows : view->shard.rows);
    if (streams)
        list_copies(self, copied, successors, run_count(view->shard));
    self->unfolded = (column_set){.count = view->width,
                                  .is_uniform = true,
                                  .is_canonical = view->width > 0 && self->columns->is_canonical};
    for (const column *each = self->columns; each < self->columns + view->width; each++)
        self->unfolded.is_uniform &= !each->is_ext && each->stride == self->held.field->info.word_bytes &&
                                     (uintptr_t)each->data % sizeof(element) == 0 &&
                                     each->is_canonical == self->unfolded.is_canonical;
}

static bool can_read(const reader *self) { return self->failure->status == CUBESUM_OK; }

static void read_into(const reader *self, const trace *buffer, uint64_t first, row_map window,
                      uint64_t rows) {
    if (can_read(self))
        (void)trace_read(self->context, buffer, first, self->view->trace, window, rows, self->failure);
}

void reader_read(const reader *self, uint64_t first_held, row_map window, uint64_t rows) {
    read_into(self, &self->held, first_held, window, rows);
}

static void copy_next(const reader *self, row_map to, row_range from, uint64_t rows) {
    backend *main = self->context->main;
    row_copy job = {reader_next_columns(self, to), from, rows, self->view->next_count, false};
    if (rows > 0)
        backend_kernels(main, self->held.field)->copy_rows(main, &job, 1);
}

/* Each step mends some rows of the one before: the ends of the chunk's ranges, those of the rank's runs, and
 * its last row. */
static void shift_chunk(const reader *self, const chunk *piece) {
    if (self->view->next_count == 0)
        return;
    shard part = self->view->shard;
    bool is_low = part.order == CUBESUM_LOW;
    uint64_t rows = piece->rows.rows, range = is_low ? rows : piece->subcubes;
    copy_next(self, (row_map){0, 1, 1}, reader_next_sources(self, (row_map){1, 1, 1}), rows - 1);

    row_map followers = {piece->window.first + range, 1, is_low ? part.rows : piece->window.stride};
    uint64_t followed = row_map_below(followers, part.rows), spare_row = self->plan->stream.chunk_rows;
    reader_read(self, spare_row, followers, followed);
    copy_next(self, (row_map){range - 1, 1, range}, reader_next_sources(self, (row_map){spare_row, 1, 1}),
              followed);

    uint64_t run = run_rows(part), first_run = piece->first_subcube / run;
    uint64_t run_ends = (piece->first_subcube + range) / run - first_run, apart = min_u64(run, range);
    if (part.is_interleaved && run_ends > 0)
        copy_next(self, (row_map){apart - 1, 1, apart},
                  reader_successors(self, (row_map){first_run, run_ends, piece->window.stride / run}),
                  rows / apart);

    if (row_map_at(piece->window, rows - 1) == part.rows - 1)
        copy_next(self, (row_map){rows - 1, 1, 1},
                  reader_successors(self, (row_map){(part.rows - 1) / run, 1, 1}), 1);
}

void reader_load_chunk(const reader *self, const chunk *piece) {
    reader_read(self, 0, piece->window, piece->rows.rows);
    shift_chunk(self, piece);
}

/* Its uploads wait only until the chunk before has left the landing; the first one's for all work, as the
 * tables take turns with that memory. The copy from there takes a few percent of their time, and lets the
 * columns keep their addresses. */
static void land_chunk(const reader *self, const chunk *piece) {
    backend *main = self->context->main;
    if (piece->first_subcube == 0) {
        /* Its gaps are copied too. */
        main->ops->clear(main, (void *)self->landing.sources->data, self->plan->landing_bytes);
        main->ops->mark_detour(main);
    }
    main->ops->begin_detour(main);
    read_into(self, &self->landing, 0, piece->window, piece->rows.rows);
    main->ops->end_detour(main);
    main->ops->copy(main, (void *)self->held.sources->data, self->landing.sources->data,
                    self->plan->landing_bytes);
    shift_chunk(self, piece);
    main->ops->mark_detour(main);
}

bool reader_next_chunk(const reader *self, chunk *piece, unsigned bits, uint64_t *flag) {
    shard part = self->view->shard;
    uint64_t first = piece->first_subcube + piece->subcubes;
    if (first > 0 && can_read(self))
        (void)context_advance(self->context, (double)piece->rows.rows * self->view->width, self->failure);
    if (reader_streams(self->plan)) {
        *piece = chunk_at(part, bits, first, self->plan->stream.chunk_rows >> bits);
        if (piece->rows.rows > 0)
            (self->plan->landing_bytes ? land_chunk : reader_load_chunk)(self, piece);
    } else {
        *piece = (chunk){first, shard_folded(part, bits).rows, part, {0, 1, 1}};
        piece->rows.rows = first ? 0 : part.rows;
    }
    if (!can_read(self))
        backend_upload(self->context->main, flag, &(uint64_t){1}, sizeof *flag);
    return can_read(self) && piece->rows.rows > 0;
}
