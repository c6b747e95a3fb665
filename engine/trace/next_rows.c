#include "next_rows.h"

/* A table's part of one exchange, unless a single period needs more. */
enum { EXCHANGE_ELEMENTS = 1 << 18 };

/* The first rows of some of a rank's runs. */
typedef struct message {
    int from, to;
    uint64_t first_run, runs;
} message;

/* A rank's messages of one table in one turn. The holder of the last row gets row 0 in a message of its own.
 */
typedef struct neighbours {
    message to_predecessor, from_follower, wrapping;
    size_t row_bytes, most_bytes;
} neighbours;

static message starts_of(shard sender, int from, int to, uint64_t first_run, uint64_t most) {
    return (message){from, to, first_run, min_u64(most, bytes_left(run_count(sender), first_run))};
}

static neighbours neighbours_of(const trace_view *view, int rank, int ranks, uint64_t turn) {
    shard part = view->shard;
    neighbours self = {.row_bytes = view->next_count * sizeof(element)};
    if (view->next_count == 0 || !part.is_split)
        return self;
    uint64_t period = part.is_interleaved ? min_u64(part.map.stride, part.height) : part.height;
    uint64_t at_once = max_u64(EXCHANGE_ELEMENTS / view->next_count, 1), first = turn * at_once;
    uint64_t runs = min_u64(at_once, bytes_left(divide_up(part.height, period), first));
    if (turn == 0 && view->trace->next == CUBESUM_NEXT_WRAP)
        self.wrapping =
            (message){shard_holder(part, 0, ranks), shard_holder(part, part.height - 1, ranks), .runs = 1};
    self.most_bytes = (runs + self.wrapping.runs) * self.row_bytes;
    if (part.rows == 0)
        return self;
    uint64_t end = part.map.first + run_rows(part);
    int predecessor = shard_holder(part, (part.map.first + period - 1) % period, ranks);
    int follower = shard_holder(part, end < period ? end : 0, ranks);
    self.to_predecessor = starts_of(part, rank, predecessor, first, runs);
    self.from_follower = starts_of(shard_on_rank(part, follower, ranks), follower, rank, first, runs);
    return self;
}

next_rows_turn next_rows_plan(const reader_plan *tables, size_t count, int rank, int ranks, uint64_t turn) {
    next_rows_turn self = {0};
    for (const reader_plan *table = tables; table < tables + count; table++) {
        neighbours own = neighbours_of(&table->view, rank, ranks, turn);
        uint64_t wrapped_out = own.wrapping.runs && own.wrapping.from == rank,
                 wrapped_in = own.wrapping.runs && own.wrapping.to == rank;
        self.bounds.longest += own.most_bytes;
        self.bounds.peers += own.most_bytes > 0 ? 2 : 0;
        self.mail_bytes +=
            (own.to_predecessor.runs + own.from_follower.runs + wrapped_out + wrapped_in) * own.row_bytes;
        self.sent_bytes +=
            ((own.to_predecessor.to == rank ? 0 : own.to_predecessor.runs) + (wrapped_out && !wrapped_in)) *
            own.row_bytes;
    }
    self.bounds.peers = (int)min_u32((unsigned)self.bounds.peers, (unsigned)ranks - 1);
    return self;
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

static neighbours neighbours_in(const reader *table, uint64_t turn) {
    return neighbours_of(table->view, table->context->comm->rank, table->context->comm->ranks, turn);
}

static void count_messages(mail post, neighbours own) {
    post.parcels[own.to_predecessor.to].sent_bytes += own.to_predecessor.runs * own.row_bytes;
    post.parcels[own.from_follower.from].received_bytes += own.from_follower.runs * own.row_bytes;
    mail_count(post, own.wrapping.from, own.wrapping.to, own.wrapping.runs * own.row_bytes);
}

static row_copy *add_sending(row_copy *job, const reader *table, mail post, message sent, size_t row_bytes) {
    if (sent.runs == 0 || sent.from != table->context->comm->rank)
        return job;
    uint64_t run = run_rows(table->view->shard);
    row_range to = matrix_rows(mail_send(post, sent.to, sent.runs * row_bytes), table->view->next_count,
                               (row_map){0, 1, 1});
    return add_own_rows(job, table, to, sent.first_run * run, run, sent.runs);
}

static row_copy *add_receiving(row_copy *job, const reader *table, mail post, neighbours own) {
    shard part = table->view->shard;
    uint32_t width = table->view->next_count;
    int rank = table->context->comm->rank;
    message starts = own.from_follower;
    if (starts.runs > 0) {
        const element *rows = mail_receive(post, starts.from, starts.runs * own.row_bytes);
        uint64_t followed_runs = (part.rows - holds_last_row(part)) / run_rows(part);
        uint64_t lead = starts.from <= rank; /* the follower's run is in the next period */
        uint64_t first = max_u64(starts.first_run, lead),
                 end = min_u64(starts.first_run + starts.runs, followed_runs + lead);
        if (first < end)
            *job++ = (row_copy){after_runs(table, first - lead),
                                matrix_rows(rows, width, (row_map){first - starts.first_run, 1, 1}),
                                end - first, width, false};
    }
    if (own.wrapping.runs > 0 && own.wrapping.to == rank)
        *job++ = (row_copy){
            after_last_row(table),
            matrix_rows(mail_receive(post, own.wrapping.from, own.row_bytes), width, (row_map){0, 1, 1}), 1,
            width, false};
    return job;
}

static cubesum_status run_turn(const reader *tables, size_t count, char *buffer, row_copy *jobs,
                               uint64_t turn, exchange_bounds bounds, cubesum_error *error) {
    mail post = mail_open(tables->context);
    for (const reader *table = tables; table < tables + count; table++)
        count_messages(post, neighbours_in(table, turn));
    mail_lay_out(post, buffer);
    row_copy *job = jobs;
    for (const reader *table = tables; table < tables + count; table++) {
        neighbours own = neighbours_in(table, turn);
        job = add_sending(job, table, post, own.to_predecessor, own.row_bytes);
        job = add_sending(job, table, post, own.wrapping, own.row_bytes);
    }
    run_copies(tables, jobs, job);
    CUBESUM_TRY(context_exchange(tables->context, bounds, error));
    job = jobs;
    for (const reader *table = tables; table < tables + count; table++)
        job = add_receiving(job, table, post, neighbours_in(table, turn));
    run_copies(tables, jobs, job);
    return CUBESUM_OK;
}

cubesum_status next_rows_copy(const reader *tables, size_t count, char *mail_buffer, row_copy *jobs,
                              cubesum_error *error) {
    const cubesum_comm *comm = tables->context->comm;
    row_copy *job = jobs;
    for (size_t i = 0; i < count; i++)
        job = add_shift(job, &tables[i]);
    run_copies(tables, jobs, job);
    for (uint64_t turn = 0;; turn++) {
        exchange_bounds bounds = next_rows_plan(tables->plan, count, comm->rank, comm->ranks, turn).bounds;
        if (bounds.longest == 0)
            return CUBESUM_OK;
        CUBESUM_TRY(run_turn(tables, count, mail_buffer, jobs, turn, bounds, error));
    }
}
