#include "next_rows.h"

/* A table's part of one exchange, unless a single period needs more. */
enum { EXCHANGE_ELEMENTS = 1 << 18 };

/* The runs' first rows travel in parts, as a matrix with a row for each rank in each period. */
typedef struct exchange {
    uint64_t first_period, end_period;
    size_t words;
    const reader *table;
    element *matrix;
} exchange;

static exchange exchange_of(const trace_view *view, int ranks, uint64_t turn) {
    if (view->next_count == 0 || !shard_is_split(view->shard, ranks))
        return (exchange){0};
    uint64_t periods = view->shard.is_interleaved ? divide_up(view->shard.height, view->shard.map.stride) : 1;
    uint64_t period_elements = (uint64_t)ranks * view->next_count;
    uint64_t at_once = max_u64(min_u64(periods, EXCHANGE_ELEMENTS / period_elements), 1),
             first = turn * at_once;
    return (exchange){first, min_u64(periods, first + at_once),
                      .words = first < periods ? at_once * period_elements * ELEMENT_WORDS : 0};
}

size_t next_rows_words(const reader_plan *tables, size_t count, int ranks, uint64_t turn) {
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += exchange_of(&tables[i].view, ranks, turn).words;
    return words;
}

/* Where the values after the rank's runs go, from this one on; and the value after its last row. */
static row_range after_runs(const reader *table, uint64_t first) {
    uint64_t run = run_rows(table->view->shard);
    return reader_streams(table->plan) ? reader_successors(table, (row_map){first, 1, 1})
                                       : reader_next_columns(table, (row_map){(first + 1) * run - 1, 1, run});
}

static row_range after_last_row(const reader *table) {
    uint64_t last = table->view->shard.rows - 1;
    return reader_streams(table->plan) ? after_runs(table, last / run_rows(table->view->shard))
                                       : reader_next_columns(table, (row_map){last, 1, 1});
}

static bool holds_last_row(shard part) { return shard_rows_below(part, part.height - 1) < part.rows; }

/* The first rank from `rank` on, and around, that has rows. */
static int next_holder(shard part, int rank, int ranks) {
    while (shard_on_rank(part, rank % ranks, ranks).rows == 0)
        rank++;
    return rank % ranks;
}

static void run_copies(const reader *table, const row_copy *jobs, const row_copy *end) {
    backend *main = table->context->main;
    if (end > jobs)
        backend_kernels(main, table->held.field)->copy_rows(main, jobs, (size_t)(end - jobs));
}

/* Adds a job that copies rows first, first + apart, ... of the rank. A streamed table's are copied at once,
 * as they are read. */
static row_copy *add_own_rows(row_copy *job, const reader *table, row_range to, uint64_t first,
                              uint64_t apart, uint64_t count) {
    *job = (row_copy){to, reader_next_sources(table, (row_map){first, 1, apart}), count,
                      table->view->next_count, false};
    if (!reader_streams(table->plan))
        return job + 1;
    job->from.rows = (row_map){0, 1, 1};
    for (uint64_t done = 0; done < count; done += job->rows) {
        job->rows = min_u64(count - done, table->plan->stream.chunk_rows);
        job->to.rows.first = row_map_at(to.rows, done);
        reader_read(table, 0, (row_map){first + done * apart, 1, apart}, job->rows);
        run_copies(table, job, job + 1);
    }
    return job;
}

/* The last of a rank's rows is the table's last, or the end of a run. Only wrapping among ranks overwrites
 * the first kind later. */
static row_copy *add_shift(row_copy *job, const reader *table) {
    uint64_t rows = table->view->shard.rows;
    if (table->view->next_count == 0 || rows == 0)
        return job;
    if (!reader_streams(table->plan))
        job = add_own_rows(job, table, reader_next_columns(table, (row_map){0, 1, 1}), 1, 1, rows - 1);
    return add_own_rows(job, table, after_last_row(table),
                        table->view->trace->next == CUBESUM_NEXT_WRAP ? 0 : rows - 1, 1, 1);
}

static row_range starts_of_rank(const exchange *self, int rank, uint64_t period) {
    uint64_t ranks = (uint64_t)self->table->context->comm->ranks;
    return matrix_rows(self->matrix, self->table->view->next_count,
                       (row_map){(period - self->first_period) * ranks + (uint64_t)rank, 1, ranks});
}

static row_copy *add_sending(row_copy *job, const exchange *self) {
    const reader *table = self->table;
    uint64_t run = run_rows(table->view->shard), first = self->first_period;
    uint64_t end = min_u64(self->end_period, run_count(table->view->shard));
    if (first >= end)
        return job;
    return add_own_rows(job, table, starts_of_rank(self, table->context->comm->rank, first), first * run, run,
                        end - first);
}

static row_copy *add_receiving(row_copy *job, const exchange *self) {
    const reader *table = self->table;
    const trace_view *view = table->view;
    const cubesum_comm *comm = table->context->comm;
    shard part = view->shard;
    int follower = next_holder(part, comm->rank + 1, comm->ranks);
    uint64_t followed_runs = (part.rows - holds_last_row(part)) / run_rows(part);
    uint64_t lead = follower <= comm->rank; /* the follower's run is in the next period */
    uint64_t first = max_u64(self->first_period, lead), end = min_u64(self->end_period, followed_runs + lead);
    if (first < end)
        *job++ = (row_copy){after_runs(table, first - lead), starts_of_rank(self, follower, first),
                            end - first, view->next_count, false};
    if (self->first_period == 0 && view->trace->next == CUBESUM_NEXT_WRAP && holds_last_row(part))
        *job++ = (row_copy){after_last_row(table), starts_of_rank(self, next_holder(part, 0, comm->ranks), 0),
                            1, view->next_count, false};
    return job;
}

/* Runs one side's copies for all tables that have this turn, and gives the words that they take. */
static size_t run_side(const reader *tables, size_t count, uint64_t *results, row_copy *jobs, uint64_t turn,
                       row_copy *(*add_jobs)(row_copy *, const exchange *)) {
    row_copy *job = jobs;
    size_t words = 0;
    for (const reader *table = tables; table < tables + count; table++) {
        exchange part = exchange_of(table->view, table->context->comm->ranks, turn);
        part.table = table;
        part.matrix = (element *)(results + words);
        if (part.words > 0 && table->view->shard.rows > 0)
            job = add_jobs(job, &part);
        words += part.words;
    }
    run_copies(tables, jobs, job);
    return words;
}

cubesum_status next_rows_copy(const reader *tables, size_t count, result_buffer results, row_copy *jobs,
                              cubesum_error *error) {
    backend *main = tables->context->main;
    row_copy *job = jobs;
    for (size_t i = 0; i < count; i++)
        job = add_shift(job, &tables[i]);
    run_copies(tables, jobs, job);
    for (size_t turn = 0, words;
         (words = run_side(tables, count, results.words, jobs, turn, add_sending)) > 0; turn++) {
        CUBESUM_TRY(context_collect(tables->context, results.totals, results.words, words, error));
        backend_upload(main, results.words, results.totals, words * sizeof *results.words);
        run_side(tables, count, results.words, jobs, turn, add_receiving);
        main->ops->clear(main, results.words, words * sizeof *results.words);
    }
    return CUBESUM_OK;
}
