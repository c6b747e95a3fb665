#include "placement.h"

#include "engine/runtime/mail.h"
#include "filled.h"

#include <stdlib.h>

enum {
    /* A table is small if it is no more than this part of a rank's work. */
    SMALL_PART = 16,
    /* Tables that move are never streamed, so only this much of them does. */
    MOST_MOVED_BYTES = 64 << 20,
    /* A lookup takes about as long as so many instructions, and having a table at all as so many rows. */
    LOOKUP_OPERATIONS = 64,
    OVERHEAD_ROWS = 1024
};

typedef struct candidate {
    size_t table;
    double row_work, work;
    bool is_placed;
} candidate;

static int by_work(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    return x->work != y->work ? (x->work > y->work) - (x->work < y->work)
                              : (x->table > y->table) - (x->table < y->table);
}

static double row_work(const constraint_system *system, const air_table *table) {
    double work = table->column_count + (double)table->lookups.count * LOOKUP_OPERATIONS;
    for (size_t i = table->first_sum; i < table->first_sum + table->sum_count; i++)
        work += system->sums[i].program->code.length;
    return work + (table->zerocheck ? table->zerocheck->code.length : 0);
}

/* Dense columns, whatever sources they come from. */
static size_t message_bytes(const trace *table, uint64_t rows) {
    size_t bytes = 0;
    FOR_EACH_SOURCE(source, table)
        bytes += source->columns * round_up(rows * source_value_bytes(table->field, source), sizeof(element));
    return bytes;
}

/* The smallest first. A table whose skip would cross ranks has to be on one anyway, and would get there as
 * extension values. Columns are filled where the rows are committed, so their tables stay. */
static void choose_tables(candidate *all, const proof_inputs *inputs, double rank_work) {
    const constraint_system *system = inputs->instance->system;
    size_t spare = MOST_MOVED_BYTES;
    for (candidate *each = all; each < all + system->table_count; each++) {
        const trace *table = &inputs->traces[each->table];
        const air_table *air = &system->tables[each->table];
        bool crosses = table->shard.is_split && table->shard.local_rounds < layout_skip(inputs->layout);
        bool is_small =
            system->table_count > 1 && (!table->shard.is_split || each->work * SMALL_PART <= rank_work);
        bool fits = (double)table->shard.height * (double)table->row_bytes <= (double)spare;
        each->is_placed = table->shard.height > 0 && !filled_has_any(air) && (crosses || (is_small && fits));
        spare -= each->is_placed && fits ? table->shard.height * table->row_bytes : 0;
    }
}

/* The largest first, each to the rank that has least so far. */
static void choose_owners(const candidate *all, proof_inputs *inputs, const machine *rank) {
    size_t count = inputs->instance->system->table_count;
    owner_loads loads = {.ranks = rank->ranks};
    for (const candidate *each = all; each < all + count; each++)
        for (int first = shard_first_owner(rank->ranks), other = first;
             !each->is_placed && other < rank->ranks; other++)
            loads.work[other - first] +=
                each->row_work *
                (double)shard_on_rank(inputs->traces[each->table].shard, other, rank->ranks).rows;
    while (count-- > 0) {
        shard *rows = &inputs->placed[all[count].table].shard;
        if (all[count].is_placed)
            *rows = shard_placed(*rows, shard_choose_owner(&loads, all[count].work), rank->rank);
    }
}

/* Gives the bytes that go to other ranks. */
static size_t add_move(placement *self, planner *total, const trace *held, const trace *placed) {
    int rank = total->machine.rank, ranks = total->machine.ranks;
    size_t own = message_bytes(held, held->shard.rows);
    self->bounds = (exchange_bounds){
        self->bounds.longest + message_bytes(held, shard_most_rows(held->shard, 0, ranks)), ranks - 1};
    self->mail_bytes += own;
    if (placed->shard.owner != rank)
        return own;
    for (int from = 0; from < ranks; from++)
        self->mail_bytes += message_bytes(held, shard_on_rank(held->shard, from, ranks).rows);
    total->machine = machine_holding(total->machine, trace_buffer_bytes(held, placed->shard.rows));
    return 0;
}

static cubesum_status plan_moves(placement *self, planner *total, const proof_inputs *inputs,
                                 cubesum_error *error) {
    size_t sent_bytes = 0;
    for (size_t i = 0; i < inputs->instance->system->table_count; i++) {
        const trace *held = &inputs->traces[i];
        trace *placed = &inputs->placed[i];
        self->moves[i] = placed->shard.is_placed && (held->shard.is_split || placed->shard.owner != 0);
        if (!self->moves[i])
            continue;
        sent_bytes += add_move(self, total, held, placed);
        cubesum_source *sources;
        ARENA_TRY(sources, total->memory, held->source_count, error);
        trace_in_planned_buffer(placed, sources, total->machine.is_gpu, NULL);
    }
    planner_add_memory(total, self->mail_bytes);
    if (self->bounds.longest > 0)
        planner_add_exchange(total, sent_bytes);
    return CUBESUM_OK;
}

cubesum_status placement_plan(placement *self, planner *total, proof_inputs *inputs, cubesum_error *error) {
    const constraint_system *system = inputs->instance->system;
    size_t count = system->table_count;
    *self = (placement){.moves = ARENA_ARRAY(total->memory, bool, count)};
    inputs->placed = arena_copy(total->memory, inputs->traces, count, sizeof(trace));
    candidate *all;
    ARENA_TRY(all, total->memory, count, error);
    planner_add_agreement(total);
    if (total->machine.ranks == 1 || inputs->use == INPUTS_FOR_KEY)
        return CUBESUM_OK;
    double work = 0;
    for (size_t i = 0; i < count; i++) {
        all[i] = (candidate){i, .row_work = row_work(system, &system->tables[i])};
        work += all[i].work = all[i].row_work * (double)(inputs->traces[i].shard.height + OVERHEAD_ROWS);
    }
    qsort(all, count, sizeof *all, by_work);
    choose_tables(all, inputs, work / total->machine.ranks);
    choose_owners(all, inputs, &total->machine);
    return plan_moves(self, total, inputs, error);
}

/* The table's columns as a message of so many rows has them. `sources` is space for their description. */
static trace in_message(const trace *placed, cubesum_source *sources, const char *message, uint64_t rows) {
    trace sent = *placed;
    sent.sources = sources;
    FOR_EACH_SOURCE(source, placed) {
        *sources = *source;
        sources->data = message;
        sources->column_stride = round_up(rows * source->row_stride, sizeof(element));
        message += sources->columns * sources->column_stride;
        sources++;
    }
    return sent;
}

typedef struct mover {
    const proof_inputs *inputs;
    mail post;
    cubesum_source *sources; /* space for any table's */
} mover;

static void count_messages(const mover *self, const trace *held, int owner) {
    int ranks = self->post.context->comm->ranks;
    rank_range senders = mail_senders(self->post, owner);
    for (int from = senders.first; from < senders.end; from++)
        mail_count(self->post, from, owner,
                   message_bytes(held, shard_on_rank(held->shard, from, ranks).rows));
}

static cubesum_status send_table(const mover *self, arena *memory, const trace *held, trace *placed,
                                 cubesum_error *error) {
    cubesum_context *context = self->post.context;
    char *block;
    CUBESUM_TRY(workspace_take(context, memory, &block, trace_buffer_bytes(held, placed->shard.rows), error));
    trace_in_planned_buffer(placed, (cubesum_source *)placed->sources, context->main != context->host, block);
    uint64_t rows = held->shard.rows;
    if (rows == 0)
        return CUBESUM_OK;
    trace sent = in_message(placed, self->sources,
                            mail_send(self->post, placed->shard.owner, message_bytes(held, rows)), rows);
    return trace_copy(context, &sent, 0, held, (row_map){0, 1, 1}, rows, error);
}

static void join_table(const mover *self, const trace *held, const trace *placed) {
    const cubesum_context *context = self->post.context;
    for (int from = 0; from < context->comm->ranks; from++) {
        shard part = shard_on_rank(held->shard, from, context->comm->ranks);
        if (part.rows == 0)
            continue;
        trace arrived = in_message(placed, self->sources,
                                   mail_receive(self->post, from, message_bytes(held, part.rows)), part.rows);
        for (size_t i = 0; i < placed->source_count; i++) {
            row_copy job = {{NULL, source_run(held->field, &placed->sources[i]), part.map},
                            {NULL, source_run(held->field, &arrived.sources[i]), {0, 1, 1}},
                            part.rows,
                            .count = (uint32_t)placed->sources[i].columns};
            backend_kernels(context->main, held->field)->copy_rows(context->main, &job, 1);
        }
    }
}

static cubesum_status send_tables(mover *self, const placement *plan, arena *memory, arena *scratch,
                                  cubesum_error *error) {
    const proof_inputs *inputs = self->inputs;
    size_t count = inputs->instance->system->table_count, most_sources = 0;
    backend *main = self->post.context->main;
    for (size_t i = 0; i < count; i++) {
        if (plan->moves[i])
            count_messages(self, &inputs->traces[i], inputs->placed[i].shard.owner);
        most_sources = max_u64(most_sources, inputs->traces[i].source_count);
    }
    char *buffer;
    ARENA_TRY(self->sources, scratch, most_sources, error);
    CUBESUM_TRY(workspace_take(self->post.context, scratch, &buffer, plan->mail_bytes, error));
    if (buffer) /* what pads the columns is sent too */
        main->ops->clear(main, buffer, plan->mail_bytes);
    mail_lay_out(self->post, buffer);
    for (size_t i = 0; i < count; i++)
        if (plan->moves[i])
            CUBESUM_TRY(send_table(self, memory, &inputs->traces[i], &inputs->placed[i], error));
    return CUBESUM_OK;
}

cubesum_status placement_move(const placement *self, cubesum_context *context, arena *memory,
                              const proof_inputs *inputs, cubesum_status status, cubesum_error *error) {
    size_t count = inputs->instance->system->table_count;
    for (size_t i = 0; i < count; i++)
        if (!self->moves[i])
            inputs->placed[i].sources = inputs->traces[i].sources;
    if (self->bounds.longest == 0)
        return comm_agree(context->comm, status, 0, error);
    SCOPED(arena_free) arena scratch = {0};
    mover work = {inputs, .post = mail_open(context)};
    if (status == CUBESUM_OK)
        status = send_tables(&work, self, memory, &scratch, error);
    CUBESUM_TRY(comm_agree(context->comm, status, 0, error));
    CUBESUM_TRY(context_exchange(context, self->bounds, error));
    for (size_t i = 0; i < count; i++)
        if (self->moves[i] && inputs->placed[i].shard.rows > 0)
            join_table(&work, &inputs->traces[i], &inputs->placed[i]);
    return context->main->ops->finish(context->main, error);
}
