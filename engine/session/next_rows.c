/* Next-row columns. A rank shifts its rows by one, and gets the row after each of its runs from the rank that
 * starts a run there. In low order a rank has one run; in high order one in every period. */
#include "session.h"

/* A table's part of one exchange, unless a single period needs more. */
enum { EXCHANGE_ELEMENTS = 1 << 18 };

/* The runs' first rows, as a matrix with a row for each rank in each period. It travels in chunks of periods.
 */
typedef struct run_starts {
    uint64_t periods, chunk_periods;
} run_starts;

static run_starts run_starts_of(const session_table *table, int ranks) {
    share part = table->data.share;
    if (table->next_count == 0 || !share_is_split(part.height, ranks))
        return (run_starts){0, 1};
    uint64_t periods = part.is_interleaved ? divide_up(part.height, part.map.stride) : 1;
    uint64_t fitting = EXCHANGE_ELEMENTS / ((uint64_t)ranks * table->next_count);
    return (run_starts){periods, min_u64(periods, max_u64(fitting, 1))};
}

size_t next_row_result_words(const session_table *table, int ranks) {
    run_starts starts = run_starts_of(table, ranks);
    return starts.periods ? starts.chunk_periods * (size_t)ranks * table->next_count * ELEMENT_WORDS : 0;
}

static uint64_t run_rows(share part) { return part.is_interleaved ? part.map.run : part.rows; }

static row_range sources(const session_table *table, uint64_t first, uint64_t apart) {
    return (row_range){.columns = table->unfolded.list + table->width, .first = first, .step = apart};
}

static row_range copies(const session_table *table, uint64_t first, uint64_t apart) {
    return (row_range){
        .columns = table->unfolded.list + table->data.column_count, .first = first, .step = apart};
}

static bool holds_last_row(share part) { return share_rows_below(part, part.height - 1) < part.rows; }

/* The first rank from `rank` on, and around, that has rows. */
static int next_holder(const session_table *table, int rank, int ranks) {
    share part = table->data.share;
    while (share_of_rank(part.order, part.height, part.variables, rank % ranks, ranks).rows == 0)
        rank++;
    return rank % ranks;
}

static void run_copies(const cubesum_session *session, size_t count) {
    backend *main = session->context->main;
    if (count > 0)
        main->ops->kernels[session->field->id]->copy_rows(main, session->copies, count);
}

/* The last of a rank's rows is the table's last, or the end of a run. Only wrapping among ranks overwrites
 * the first kind later. */
static void shift_rows(const cubesum_session *session) {
    row_copy *job = session->copies;
    for (const session_table *table = session->tables; table < session->tables + session->table_count;
         table++) {
        uint64_t rows = table->data.share.rows;
        if (table->next_count == 0 || rows == 0)
            continue;
        uint64_t after_last = table->next == CUBESUM_NEXT_WRAP ? 0 : rows - 1;
        *job++ = (row_copy){copies(table, 0, 1), sources(table, 1, 1), rows - 1, table->next_count};
        *job++ = (row_copy){copies(table, rows - 1, 1), sources(table, after_last, 1), 1, table->next_count};
    }
    run_copies(session, (size_t)(job - session->copies));
}

/* One chunk of one table. */
typedef struct exchange {
    const session_table *table;
    const cubesum_comm *comm;
    element *matrix;
    uint64_t first_period, end_period;
} exchange;

static row_range starts_of_rank(const exchange *self, int rank, uint64_t period) {
    uint64_t ranks = (uint64_t)self->comm->ranks;
    return (row_range){NULL, self->matrix, (period - self->first_period) * ranks + (uint64_t)rank, ranks};
}

static row_copy *add_sending(row_copy *job, const exchange *self) {
    const session_table *table = self->table;
    uint64_t run = run_rows(table->data.share), first = self->first_period;
    uint64_t end = min_u64(self->end_period, divide_up(table->data.share.rows, run));
    if (first < end)
        *job++ = (row_copy){starts_of_rank(self, self->comm->rank, first), sources(table, first * run, run),
                            end - first, table->next_count};
    return job;
}

static row_copy *add_receiving(row_copy *job, const exchange *self) {
    const session_table *table = self->table;
    share part = table->data.share;
    int ranks = self->comm->ranks, follower = next_holder(table, self->comm->rank + 1, ranks);
    uint64_t run = run_rows(part), followed_runs = (part.rows - holds_last_row(part)) / run;
    uint64_t lead = follower <= self->comm->rank; /* the follower's run is in the next period */
    uint64_t first = max_u64(self->first_period, lead), end = min_u64(self->end_period, followed_runs + lead);
    if (first < end)
        *job++ = (row_copy){copies(table, (first - lead + 1) * run - 1, run),
                            starts_of_rank(self, follower, first), end - first, table->next_count};
    if (self->first_period == 0 && table->next == CUBESUM_NEXT_WRAP && holds_last_row(part))
        *job++ = (row_copy){copies(table, part.rows - 1, 1),
                            starts_of_rank(self, next_holder(table, 0, ranks), 0), 1, table->next_count};
    return job;
}

/* Runs one side's copies for all tables that have this chunk, and gives the words that they take. */
static size_t run_side(const cubesum_session *session, uint64_t chunk,
                       row_copy *(*add_jobs)(row_copy *, const exchange *)) {
    const cubesum_comm *comm = session->context->comm;
    row_copy *job = session->copies;
    size_t words = 0;
    for (const session_table *table = session->tables; table < session->tables + session->table_count;
         table++) {
        run_starts starts = run_starts_of(table, comm->ranks);
        uint64_t first = chunk * starts.chunk_periods;
        if (first >= starts.periods)
            continue;
        exchange part = {table, comm, (element *)(session->sites[SITE_MAIN].results + words), first,
                         min_u64(starts.periods, first + starts.chunk_periods)};
        if (table->data.share.rows > 0)
            job = add_jobs(job, &part);
        words += next_row_result_words(table, comm->ranks);
    }
    run_copies(session, (size_t)(job - session->copies));
    return words;
}

cubesum_status session_copy_next_rows(cubesum_session *session, cubesum_error *error) {
    backend *main = session->context->main;
    uint64_t *results = session->sites[SITE_MAIN].results;
    shift_rows(session);
    for (size_t chunk = 0, words; (words = run_side(session, chunk, add_sending)) > 0; chunk++) {
        CUBESUM_TRY(context_collect(session->context, session->totals, results, words, error));
        main->ops->upload(main, results, 0, session->totals, 0, words * sizeof *results, 1);
        run_side(session, chunk, add_receiving);
        main->ops->clear(main, results, words * sizeof *results);
    }
    return CUBESUM_OK;
}
