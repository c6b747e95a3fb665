#include "hand_over.h"

#include "engine/runtime/mail.h"
#include "engine/trace/source.h"

static shard rows_of_rank(const round_driver *self, size_t table, int rank) {
    shard unfolded = self->schedule->tables[table].steps->input;
    return shard_folded(shard_on_rank(unfolded, rank, self->schedule->ranks),
                        self->tables[table].next->bound);
}

static size_t bytes_of(const round_driver *self, size_t table, shard rows) {
    return rows.rows * schedule_row_bytes(&self->schedule->tables[table]);
}

static void count_messages(const round_driver *self, mail post, size_t table) {
    int owner = self->tables[table].next[1].input.owner;
    rank_range senders = mail_senders(post, owner);
    for (int from = senders.first; from < senders.end; from++)
        mail_count(post, from, owner, bytes_of(self, table, rows_of_rank(self, table, from)));
}

static void queue_fold(const round_driver *self, mail post, const round_pass *next_pass, size_t table) {
    const step *due = self->tables[table].next;
    if (due->input.rows == 0)
        return;
    round_job job = {table, due, self->tables[table].stored,
                     mail_send(post, due[1].input.owner, bytes_of(self, table, step_folded(due))),
                     .flag = self->results.words + next_pass->shared_words + due[1].results_at};
    self->ops->queue(self->client, &job);
}

static void join_rows(const round_driver *self, mail post, size_t table, element *whole) {
    enum { JOBS_AT_ONCE = 64 };

    backend *main = self->context->main;
    row_copy jobs[JOBS_AT_ONCE];
    size_t count = 0;
    for (int from = 0; from < self->schedule->ranks; from++) {
        shard part = rows_of_rank(self, table, from);
        if (part.rows > 0) {
            const void *rows = mail_receive(post, from, bytes_of(self, table, part));
            jobs[count++] =
                (row_copy){{NULL, source_dense_run(self->field, whole, true, part.height), part.map},
                           {NULL, source_dense_run(self->field, rows, true, part.rows), {0, 1, 1}},
                           part.rows,
                           .count = (uint32_t)self->schedule->tables[table].row_elements[ON_DEVICE]};
        }
        if (count == JOBS_AT_ONCE || from + 1 == self->schedule->ranks) {
            backend_kernels(main, self->field)->copy_rows(main, jobs, count);
            count = 0;
        }
    }
}

cubesum_status hand_over_run(const round_driver *self, const round_pass *pass, cubesum_error *error) {
    SCOPED(activity_end) activity_span span = activity_begin(self->context, self->ops->on_device);
    size_t count = self->schedule->table_count;
    mail post = mail_open(self->context);
    for (size_t i = 0; i < count; i++)
        if (step_is_in(self->tables[i].next, pass))
            count_messages(self, post, i);
    mail_lay_out(post, self->mail);
    for (size_t i = 0; i < count; i++)
        if (step_is_in(self->tables[i].next, pass))
            queue_fold(self, post, pass + 1, i);
    self->ops->launch(self->client, pass, NULL);
    CUBESUM_TRY(context_exchange(self->context, pass->bounds, error));
    double cells = 0;
    for (size_t i = 0; i < count; i++) {
        driver_table *table = &self->tables[i];
        const step *done = table->next;
        if (!step_is_in(done, pass))
            continue;
        element *whole = table->buffers[ON_DEVICE][done->buffer];
        if (done[1].input.rows > 0)
            join_rows(self, post, i, whole);
        cells += done->is_streamed ? 0 : step_cells(&self->schedule->tables[i], done);
        table->stored = whole;
        table->next++;
    }
    return context_advance(self->context, cells, error);
}
