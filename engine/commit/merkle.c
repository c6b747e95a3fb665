#include "merkle.h"

/* Each rank writes its own nodes, and the rest stay zero. */
typedef struct gathered_nodes {
    uint64_t saw_bad_word;
    digest nodes[];
} gathered_nodes;

static void lay_out_levels(void *plan, table_needs *needs) {
    merkle_plan *self = plan;
    unsigned first = self->chunk_levels = needs->stream.chunk_rows ? needs->stream.depth - RUN_BITS : 0;
    for (unsigned depth = 0; depth < min_u32(2, first); depth++)
        self->chunk_levels_at[depth] = workspace_reserve(
            &needs->chunk, needs->stream.chunk_rows >> RUN_BITS >> depth, self->trees * sizeof(digest));
    for (unsigned depth = first; depth < min_u32(first + 2, self->runs.local_rounds); depth++)
        self->levels_at[depth % 2] = workspace_reserve(needs->buffers, shard_folded(self->runs, depth).rows,
                                                       self->trees * sizeof(digest));
}

cubesum_status merkle_plan_make(merkle_plan *self, planner *total, const trace *table, cubesum_error *error) {
    self->trees = merkle_tree_count(table->column_count);
    self->runs = shard_of_runs(table->shard);
    self->top = shard_folded(self->runs, self->runs.local_rounds);
    self->gathered_words =
        (sizeof(gathered_nodes) + self->trees * self->top.height * sizeof(digest)) / sizeof(uint64_t);
    self->table = (reader_plan){.depths = (power_of_two(self->runs.local_rounds + 1) - 1) << RUN_BITS,
                                .is_read_once = true};
    self->reading = (reading_plan){&self->table, 1, .result_words = self->gathered_words};
    CUBESUM_TRY(view_for_program(&self->table.view, total, table, NULL, error));
    reading_plan_fit(&self->reading, total->machine, lay_out_levels, self);
    reading_plan_add_own_cost(total, &self->reading);
    if (reader_streams(&self->table))
        trace_add_cost(total, table, true);
    total->cost.work[WORK_PASSES]++;
    total->cost.work[WORK_HASHED_BYTES] += (double)table->shard.rows * (double)table->row_bytes;
    return CUBESUM_OK;
}

/* One level of all of a table's trees. */
typedef struct level {
    digest *nodes;
    uint64_t pitch;
} level;

typedef struct merkle_trees {
    const merkle_plan *plan;
    reading rows;
} merkle_trees;

static void merge(backend *hasher, level parents, level children, shard child_rows, uint64_t trees) {
    merkle_level job = {
        parents.nodes, parents.pitch, children.nodes, children.pitch, shard_subcubes(child_rows, 1), trees};
    hasher->ops->hash_level(hasher, &job);
}

static level local_level(const merkle_trees *self, unsigned depth) {
    const merkle_plan *plan = self->plan;
    if (depth == plan->runs.local_rounds)
        return (level){((gathered_nodes *)self->rows.results.words)->nodes + plan->top.map.first,
                       plan->top.height};
    return (level){reading_buffer(&self->rows, plan->levels_at[depth % 2]),
                   shard_folded(plan->runs, depth).rows};
}

static level chunk_level(const merkle_trees *self, const chunk *runs, unsigned depth) {
    if (depth < self->plan->chunk_levels)
        return (level){reading_chunk_buffer(&self->rows, self->plan->chunk_levels_at[depth % 2]),
                       shard_folded(runs->rows, depth).rows};
    level whole = local_level(self, depth);
    return (level){whole.nodes + runs->first_subcube, whole.pitch};
}

/* A run's rows are the first variables that low order binds, and the last that high order does. */
static void hash_own_rows(const merkle_trees *self) {
    const merkle_plan *plan = self->plan;
    const reader *table = self->rows.readers;
    backend *main = self->rows.context->main;
    bool is_low = plan->runs.order == CUBESUM_LOW;
    unsigned bits = min_u32(plan->chunk_levels + (is_low ? RUN_BITS : 0), table->view->shard.local_rounds);
    uint64_t *flag = self->rows.results.words,
             chunk_nodes = plan->table.stream.chunk_rows >> plan->table.stream.depth;
    for (chunk piece = {0}; reader_next_chunk(table, &piece, bits, flag);) {
        chunk runs = chunk_at(plan->runs, plan->chunk_levels, piece.first_subcube >> (is_low ? 0 : RUN_BITS),
                              chunk_nodes);
        level leaves = chunk_level(self, &runs, 0);
        merkle_leaves job = {leaves.nodes, leaves.pitch, table->unfolded, piece.rows.rows, flag};
        backend_kernels(main, table->held.field)->hash_leaves(main, &job);
        for (unsigned depth = 0; depth < plan->chunk_levels; depth++)
            merge(main, chunk_level(self, &runs, depth + 1), chunk_level(self, &runs, depth),
                  shard_folded(runs.rows, depth), plan->trees);
    }
    for (unsigned depth = plan->chunk_levels; depth < plan->runs.local_rounds; depth++)
        merge(main, local_level(self, depth + 1), local_level(self, depth), shard_folded(plan->runs, depth),
              plan->trees);
}

cubesum_status merkle_make_own_nodes(cubesum_context *context, const merkle_plan *plan, uint64_t *own,
                                     cubesum_error *error) {
    SCOPED(arena_free) arena memory = {0};
    merkle_trees self = {.plan = plan};
    CUBESUM_TRY(reading_open(&self.rows, context, &memory, &plan->reading, error));
    reading_upload_presets(&self.rows);
    if (plan->runs.rows > 0 && plan->trees > 0)
        hash_own_rows(&self);
    CUBESUM_TRY(reading_status(&self.rows, error));
    return context->main->ops->take(context->main, own, self.rows.results.words, plan->gathered_words, error);
}

/* Nothing later would show a wrong root. */
static bool are_own_nodes_intact(const merkle_plan *plan, const digest *own, const digest *all) {
    shard top = plan->top;
    bool are_intact = true;
    for (uint64_t tree = 0, at = top.map.first; top.rows > 0 && tree < plan->trees; tree++, at += top.height)
        are_intact &= memcmp(own + at, all + at, top.rows * sizeof(digest)) == 0;
    return are_intact;
}

cubesum_status merkle_hash_roots(backend *host, const merkle_plan *plan, sha256 *hasher, uint64_t *own,
                                 uint64_t *all, cubesum_error *error) {
    digest *parents = ((gathered_nodes *)own)->nodes, *children = ((gathered_nodes *)all)->nodes;
    if (((gathered_nodes *)all)->saw_bad_word)
        return error_bad_word("table", plan->table.view.trace->number, error);
    if (!are_own_nodes_intact(plan, parents, children))
        return CUBESUM_FAIL(error, CUBESUM_FAILED, "a hash changed between the ranks: the machine is faulty");
    for (shard rows = shard_gathered(plan->top); rows.variables > 0; rows = shard_folded(rows, 1)) {
        merge(host, (level){parents, shard_folded(rows, 1).rows}, (level){children, rows.rows}, rows,
              plan->trees);
        digest *merged = parents;
        parents = children;
        children = merged;
    }
    sha256_add(hasher, children, plan->trees * sizeof(digest));
    return backend_status(host, error);
}
