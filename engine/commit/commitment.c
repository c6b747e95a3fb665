#include "commitment.h"

#include "engine/runtime/exchange.h"
#include "engine/trace/source.h"

/* A rank that is alone joins its parts' digests as they come, so many at a time. */
enum { JOINED_AT_ONCE = HASHED_BYTES_AT_ONCE / sizeof(digest) };

/* One part's digests travel while the next part's are made. */
enum { SENT_BUFFERS = 2 };

static unsigned slab_parts(const lane_layout *layout) { return layout->slab_lanes > 0 ? layout->slabs : 0; }

static unsigned part_count(const lane_layout *layout) {
    return slab_parts(layout) + (lanes_of_part(layout, layout->slabs) > 0);
}

/* In exchange i every rank sends the digests of its slab i. The common part's go last, from rank 0. */
static unsigned slab_exchanges(const lane_layout *layout, int ranks) {
    return (unsigned)divide_up(slab_parts(layout), (uint64_t)ranks);
}

static unsigned exchange_count(const lane_layout *layout, int ranks) {
    return slab_exchanges(layout, ranks) + part_count(layout) - slab_parts(layout);
}

/* The place, among a leaf's digests, of the one that a rank sends. False if it sends none. */
static bool find_sent(const lane_layout *layout, unsigned *place, unsigned exchange, int rank, int ranks) {
    if (exchange == slab_exchanges(layout, ranks)) {
        *place = slab_parts(layout);
        return rank == 0;
    }
    *place = shard_first_slab(layout->slabs, rank, ranks) + exchange;
    return *place < shard_first_slab(layout->slabs, rank + 1, ranks);
}

/* What rank 0 sends of the common part at each position: its words while those are fewer bytes than their
 * digest, as they mostly are. */
static size_t common_bytes(const lane_layout *layout) {
    size_t words = lanes_of_part(layout, layout->slabs) * layout->field->info.word_bytes;
    return layout->lane_bits + 1 >= TOP_BITS + RUN_BITS ? min_u64(words, sizeof(digest)) : sizeof(digest);
}

static size_t sent_bytes(const lane_layout *layout, unsigned exchange, int ranks) {
    return exchange == slab_exchanges(layout, ranks) ? common_bytes(layout) : sizeof(digest);
}

static bool sends_words(const lane_layout *layout, int ranks) {
    return ranks > 1 && lanes_of_part(layout, layout->slabs) > 0 && common_bytes(layout) < sizeof(digest);
}

static void add_cost(planner *total, const commitment_plan *self, uint64_t own_positions) {
    const lane_plan *lanes = &self->lanes;
    const lane_layout *layout = lanes->source.layout;
    const machine *rank = &total->machine;
    uint64_t positions = power_of_two(layout->lane_bits + 1);
    planner_add_memory(total, add_bytes(self->held_bytes, self->block_bytes));
    planner_add_agreement(total);
    lane_plan_add_sweep(total, lanes, true);
    total->cost.work[WORK_ENCODED_BYTES] += 2.0 * (double)(lanes->lanes * lanes->lane_bytes);
    for (unsigned exchange = 0, place; exchange < exchange_count(layout, rank->ranks); exchange++) {
        bool sends = find_sent(layout, &place, exchange, rank->rank, rank->ranks);
        uint64_t words = lanes_of_part(layout, place < slab_parts(layout) ? place : layout->slabs);
        size_t bytes = sent_bytes(layout, exchange, rank->ranks);
        uint64_t hashed = bytes < sizeof(digest) && rank->ranks > 1 ? own_positions : sends ? positions : 0;
        tree_add_hashes(total, layout, hashed, words * layout->field->info.word_bytes, false);
        planner_add_exchange(total, sends ? (positions - own_positions) * bytes : 0);
    }
    tree_add_hashes(total, layout, own_positions, part_count(layout) * sizeof(digest), true);
    tree_add_hashes(total, layout, own_positions, 2 * sizeof(digest), true);
    planner_add_collect(total, self->result_words);
}

void commitment_plan_make(commitment_plan *self, planner *total, lane_source source, bool keeps_lanes) {
    const lane_layout *layout = source.layout;
    const machine *rank = &total->machine;
    uint64_t own_positions = tree_of_rank(layout->lane_bits + 1, rank->rank, rank->ranks).count;
    bool is_alone = rank->ranks == 1;
    *self = (commitment_plan){lane_plan_make(source, rank, keeps_lanes),
                              .result_words = TOP_WORDS + layout->table_count};
    self->held_bytes = workspace_aligned(tree_bytes(own_positions) + lane_plan_kept_bytes(&self->lanes));

    size_t block = 0;
    self->results_at = workspace_reserve(&block, self->result_words, sizeof(uint64_t));
    self->sent_at = workspace_reserve(
        &block, is_alone || self->lanes.lanes == 0 ? 0 : power_of_two(layout->lane_bits + 1),
        min_u32(SENT_BUFFERS, exchange_count(layout, rank->ranks)) * sizeof(digest));
    self->digests_at = workspace_reserve(
        &block, own_positions * min_u32(part_count(layout), is_alone ? JOINED_AT_ONCE : UINT32_MAX),
        sizeof(digest));
    self->words_at =
        workspace_reserve(&block, sends_words(layout, rank->ranks) ? own_positions : 0, common_bytes(layout));
    self->staged_at = block;
    self->staging =
        staging_plan_make(&self->lanes, rank, bytes_left(machine_budget(rank).aim, self->held_bytes + block));
    self->block_bytes = block + self->staging.bytes;
    add_cost(total, self, own_positions);
    total->machine = machine_holding(total->machine, self->held_bytes);
}

typedef struct committer {
    cubesum_context *context;
    const lane_layout *layout;
    position_tree *tree;
    digest *sent, *digests; /* of a few parts at all positions, and of the parts at the rank's own */
    char *words;            /* of the common part, likewise */
    uint64_t *results, *totals;
    unsigned exchanges_done;
    lane_reader lanes;
} committer;

static void join_parts(const committer *self, unsigned first, unsigned end) {
    if (self->tree->count > 0)
        tree_run_hashes(self->context, self->layout,
                        (hash_job){.joins = true,
                                   .from = (const char *)self->digests,
                                   .pitch = self->tree->count * sizeof(digest),
                                   .step = 1,
                                   .count = end - first,
                                   .earlier_count = first,
                                   .is_last = end == part_count(self->layout),
                                   .rows = self->tree->count,
                                   .out = self->tree->nodes});
}

static digest *sent_in(const committer *self, unsigned exchange) {
    return self->sent + (uint64_t)(exchange % SENT_BUFFERS) * power_of_two(self->tree->bits);
}

/* What they send was queued before the last mark. */
static cubesum_status exchange_up_to(committer *self, unsigned end, cubesum_error *error) {
    const cubesum_comm *comm = self->context->comm;
    uint64_t most_positions = divide_up(TOP_NODES, (uint64_t)comm->ranks) << (self->tree->bits - TOP_BITS);
    /* A rank sends to those that hold a top node, and receives from those that hold a slab. */
    int peers = (int)min_u64(max_u64(TOP_NODES, self->layout->slabs), (uint64_t)comm->ranks);
    for (unsigned place; self->exchanges_done < end; self->exchanges_done++) {
        parcel *parcels = context_parcels(self->context);
        bool sends = find_sent(self->layout, &place, self->exchanges_done, comm->rank, comm->ranks);
        size_t bytes = sent_bytes(self->layout, self->exchanges_done, comm->ranks);
        for (int peer = 0; peer < comm->ranks; peer++) {
            uint64_t first = tree_first_position(self->tree->bits, peer, comm->ranks);
            uint64_t count = tree_first_position(self->tree->bits, peer + 1, comm->ranks) - first;
            parcel *each = &parcels[peer];
            if (sends)
                *each = (parcel){(char *)sent_in(self, self->exchanges_done) + first * bytes,
                                 .sent_bytes = count * bytes};
            if (!find_sent(self->layout, &place, self->exchanges_done, peer, comm->ranks))
                continue;
            each->received =
                bytes < sizeof(digest) ? (void *)self->words : self->digests + place * self->tree->count;
            each->received_bytes = self->tree->count * bytes;
        }
        exchange_bounds bounds = {most_positions * bytes, peers};
        CUBESUM_TRY(context_exchange_beside(self->context, bounds, error));
    }
    return CUBESUM_OK;
}

/* A rank's parcel has its range of each codeword in turn. So few lanes are one stretch. */
static void pack_words(const committer *self, const lane_stretch *stretch, char *sent) {
    const field_ops *field = self->layout->field;
    int ranks = self->context->comm->ranks;
    row_copy jobs[TOP_NODES];
    size_t count = 0;
    column_run codewords = source_dense_run(field, stretch->codewords, false, power_of_two(self->tree->bits));
    for (int peer = 0; peer < ranks; peer++) {
        uint64_t first = tree_first_position(self->tree->bits, peer, ranks);
        uint64_t rows = tree_first_position(self->tree->bits, peer + 1, ranks) - first;
        column_run packed = source_dense_run(field, sent + first * common_bytes(self->layout), false, rows);
        if (rows > 0)
            jobs[count++] = (row_copy){{NULL, packed, {0, 1, 1}},
                                       {NULL, codewords, {first, 1, 1}},
                                       rows,
                                       .count = (uint32_t)stretch->count};
    }
    backend_kernels(self->context->main, field)->copy_rows(self->context->main, jobs, count);
}

static void hash_words(const committer *self) {
    const lane_layout *layout = self->layout;
    if (self->tree->count > 0)
        tree_run_hashes(self->context, layout,
                        (hash_job){.from = self->words,
                                   .pitch = self->tree->count * layout->field->info.word_bytes,
                                   .count = (uint32_t)lanes_of_part(layout, layout->slabs),
                                   .is_last = true,
                                   .rows = self->tree->count,
                                   .out = self->digests + slab_parts(layout) * self->tree->count});
}

static cubesum_status hash_stretch(committer *self, const lane_stretch *stretch, cubesum_error *error) {
    const lane_layout *layout = self->layout;
    int ranks = self->context->comm->ranks;
    unsigned place = min_u32(stretch->part, slab_parts(layout));
    unsigned exchange =
        stretch->part < layout->slabs ? place - self->lanes.plan->first_slab : slab_exchanges(layout, ranks);
    if (ranks > 1 && exchange > 0) /* frees the buffer */
        CUBESUM_TRY(exchange_up_to(self, exchange - 1, error));
    hash_job job = {.from = stretch->codewords,
                    .pitch = 2 * self->lanes.plan->lane_bytes,
                    .count = (uint32_t)stretch->count,
                    .earlier_count = (uint32_t)stretch->first,
                    .is_last = stretch->first + stretch->count == lanes_of_part(layout, stretch->part),
                    .rows = power_of_two(self->tree->bits),
                    .out = ranks > 1 ? sent_in(self, exchange)
                                     : self->digests + place % JOINED_AT_ONCE * self->tree->count};
    if (stretch->part == layout->slabs && sends_words(layout, ranks))
        pack_words(self, stretch, (char *)job.out);
    else
        tree_run_hashes(self->context, layout, job);
    if (job.is_last && ranks > 1) {
        CUBESUM_TRY(exchange_up_to(self, exchange, error));
        context_mark_exchange(self->context);
    } else if (job.is_last && ((place + 1) % JOINED_AT_ONCE == 0 || place + 1 == part_count(layout)))
        join_parts(self, place - place % JOINED_AT_ONCE, place + 1);
    return CUBESUM_OK;
}

static cubesum_status build_tree(committer *self, size_t result_words, cubesum_error *error) {
    cubesum_context *context = self->context;
    context_begin_work(context, "committing", (double)self->lanes.plan->lanes);
    if (context->comm->ranks > 1)
        context_mark_exchange(context);
    for (lane_stretch stretch = {0}; lane_reader_next(&self->lanes, &stretch);) {
        lane_reader_encode(&self->lanes, &stretch);
        CUBESUM_TRY(hash_stretch(self, &stretch, error));
    }
    if (context->comm->ranks > 1) {
        CUBESUM_TRY(exchange_up_to(self, exchange_count(self->layout, context->comm->ranks), error));
        if (sends_words(self->layout, context->comm->ranks))
            hash_words(self);
        join_parts(self, 0, part_count(self->layout));
    }
    tree_build(self->tree, context, self->layout, (digest *)self->results);
    CUBESUM_TRY(context_collect(context, self->totals, self->results, result_words, error));
    for (size_t i = 0; i < self->layout->table_count; i++)
        if (self->totals[TOP_WORDS + i])
            return lane_reader_error(&self->lanes, i, error);
    tree_hasher hasher = tree_hasher_open(self->layout);
    tree_finish(self->tree, &hasher, self->totals);
    return tree_hasher_close(&hasher, CUBESUM_OK, error);
}

static cubesum_status allocate(committer **made, held_commitment *self, cubesum_context *context,
                               arena *memory, arena *scratch, cubesum_error *error) {
    const commitment_plan *plan = self->plan;
    char *held, *block;
    CUBESUM_TRY(workspace_take(context, memory, &held, plan->held_bytes, error));
    CUBESUM_TRY(workspace_take(context, scratch, &block, plan->block_bytes, error));
    self->tree.nodes = (digest *)held;
    self->kept = plan->held_bytes ? held + tree_bytes(self->tree.count) : NULL;
    uint64_t *results = (uint64_t *)(block + plan->results_at);
    context->main->ops->clear(context->main, results, plan->result_words * sizeof *results);
    ARENA_TRY(*made, scratch, 1, error);
    **made = (committer){context,
                         plan->lanes.source.layout,
                         &self->tree,
                         (digest *)(block + plan->sent_at),
                         (digest *)(block + plan->digests_at),
                         block + plan->words_at,
                         results,
                         ARENA_ARRAY(scratch, uint64_t, plan->result_words),
                         .lanes = {context, &plan->lanes, plan->staging, self->kept, block + plan->staged_at,
                                   true, .flags = results + TOP_WORDS}};
    return (*made)->totals ? CUBESUM_OK : OUT_OF_MEMORY(error);
}

cubesum_status commitment_make(held_commitment *self, cubesum_context *context, arena *memory,
                               const commitment_plan *plan, cubesum_error *error) {
    SCOPED(activity_end) activity_span span = activity_begin(context, ACTIVITY_COMMIT);
    SCOPED(arena_free) arena scratch = {0};
    committer *work = NULL;
    unsigned bits = plan->lanes.source.layout->lane_bits + 1;
    *self = (held_commitment){plan, .tree = tree_of_rank(bits, context->comm->rank, context->comm->ranks)};
    CUBESUM_TRY(comm_agree(context->comm, allocate(&work, self, context, memory, &scratch, error), 0, error));
    return build_tree(work, plan->result_words, error);
}
