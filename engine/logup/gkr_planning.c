#include "gkr_planning.h"

#include "gkr_layout.h"
#include "kernels/leaves.h"

_Static_assert((int)MAX_TREES <= MAX_BUNDLE_TREES, "a bundle takes all trees");

static size_t trees_deeper_than(const gkr_plan *self, unsigned layer) {
    size_t count = 0;
    FOR_EACH_TREE(tree, self)
        count += tree->depth > layer;
    return count;
}

/* A tree's own columns merge only in the bundle. */
static unsigned deepest_bundled(const gkr_plan *self, const machine *rank) {
    unsigned layer = 0;
    while (layer < self->forest->depth && layer_suits_bundle(rank, trees_deeper_than(self, layer), layer))
        layer++;
    FOR_EACH_TREE(tree, self)
        layer = (unsigned)max_u64(layer, tree->depth - tree->leaves.variables);
    return layer;
}

/* Each rank merges its own rows as far as they go, or until few are left. */
static unsigned top_for_host(const tree_plan *tree, uint64_t tail_parents) {
    unsigned layer = tree->depth;
    for (shard top = tree->leaves;
         top.local_rounds > 0 && layer_on_host(top, tree->columns).rows > 2 * tail_parents; layer--)
        top = shard_folded(top, 1);
    return layer;
}

static cubesum_status shape_trees(gkr_plan *self, const planner *for_rank, cubesum_error *error) {
    const forest *shapes = self->forest;
    const machine *rank = &for_rank->machine;
    uint64_t columns = 0;
    for (size_t i = 0; i < shapes->tree_count; i++) {
        const tree_shape *shape = &shapes->trees[i];
        tree_plan *tree = &self->trees[i];
        tree->leaves = machine_shard(rank, shapes->config.order, shape->given.height, shape->row_variables);
        columns += tree->columns = (uint32_t)shape->given.columns;
        tree->depth = shape->depth;
        ARENA_TRY(tree->layers, for_rank->memory, tree->depth + 1, error);
    }
    if (layer_has_bundle(rank, shapes->tree_count, columns)) {
        ARENA_TRY(self->bundle, for_rank->memory, shapes->depth + 1, error);
        self->bundled = deepest_bundled(self, rank);
    }
    self->top_words = round_up(shapes->tree_count, FLAG_WORDS); /* a word a tree for bad words */
    FOR_EACH_TREE(tree, self) {
        tree->top = self->bundle ? min_u32(tree->depth, self->bundled)
                                 : top_for_host(tree, layer_tail_parents(rank, shapes->tree_count));
        tree->given =
            tree->depth - (self->makes_leaves ? min_u32(MAX_FUSED_LAYERS, tree->depth - tree->top) : 0);
        tree->top_at = self->top_words;
        uint64_t sent = self->bundle ? 1 : tree_nodes(tree, tree->top, ON_DEVICE).height * tree->columns;
        self->top_words += sent * FRACTION_VALUES * ELEMENT_WORDS;
    }
    return CUBESUM_OK;
}

static void note_fold_bytes(gkr_plan *self, const table_schedule *steps, unsigned children) {
    if (steps->number == BUNDLE_NUMBER) {
        schedule_buffer_bytes(steps, ON_DEVICE, self->bundle[children].fold_bytes);
        return;
    }
    tree_plan *tree = &self->trees[steps->number];
    size_t on_host[2];
    schedule_buffer_bytes(steps, ON_DEVICE, tree->layers[children].fold_bytes);
    schedule_buffer_bytes(steps, ON_HOST, on_host);
    for (unsigned i = 0; i < 2; i++)
        tree->host_fold_bytes[i] = max_u64(tree->host_fold_bytes[i], on_host[i]);
}

static cubesum_status schedule_layer(gkr_plan *self, const planner *for_rank, unsigned layer,
                                     cubesum_error *error) {
    round_schedule *rounds = &self->layers[layer];
    const machine *rank = &for_rank->machine;
    size_t live = trees_deeper_than(self, layer),
           most_steps = layer + 3; /* with a gather, a last fold and the end */
    size_t apart = self->bundle && layer < self->bundled ? 0 : live, tables = apart + (self->bundle != NULL);
    step *steps = ARENA_ARRAY(for_rank->memory, step, tables * most_steps);
    ARENA_TRY(rounds->tables, for_rank->memory, tables, error);
    for (const tree_plan *tree = self->trees; rounds->table_count < apart; tree++) {
        if (tree->depth <= layer)
            continue;
        location where = tree_location(tree, layer + 1);
        table_schedule *added = &rounds->tables[rounds->table_count];
        added->number = (size_t)(tree - self->trees);
        layer_start(added, steps + rounds->table_count++ * most_steps, tree_nodes(tree, layer + 1, where),
                    where, tree->columns, layer_tail_parents(rank, self->forest->tree_count));
    }
    if (self->bundle)
        layer_schedule_bundle(rounds, rank, steps + apart * most_steps, live, layer);
    else
        layer_schedule(rounds, rank);
    for (size_t i = 0; i < tables; i++)
        note_fold_bytes(self, &rounds->tables[i], layer + 1);
    return schedule_passes(rounds, for_rank->memory, error);
}

cubesum_status gkr_plan_make(gkr_plan *self, const planner *for_rank, cubesum_error *error) {
    CUBESUM_TRY(shape_trees(self, for_rank, error));
    ARENA_TRY(self->layers, for_rank->memory, self->forest->depth, error);
    self->result_words = self->top_words;
    for (unsigned layer = 0; layer < self->forest->depth; layer++) {
        CUBESUM_TRY(schedule_layer(self, for_rank, layer, error));
        self->result_words = max_u64(self->result_words, self->layers[layer].result_words);
        self->cells += schedule_cells(&self->layers[layer]);
    }
    gkr_layout_make(self, &for_rank->machine);
    return CUBESUM_OK;
}

void gkr_plan_add_cost(planner *total, const gkr_plan *self) {
    planner_add_memory(total, self->bytes[ON_DEVICE]);
    planner_add_agreement(total);
    planner_add_collect(total, self->top_words);
    for (unsigned layer = 0; layer < self->forest->depth; layer++) {
        const round_schedule *rounds = &self->layers[layer];
        schedule_add_cost(total, rounds);
        total->cost.work[WORK_MESSAGES] += self->bundle ? layer : (double)rounds->table_count * layer;
        for (const table_schedule *tree = rounds->tables; tree < rounds->tables + rounds->table_count; tree++)
            FOR_EACH_STEP(each, tree)
                if (each->where == ON_DEVICE)
                    total->cost.work[WORK_FRACTIONS] += (double)step_folded(each).rows * layer_columns(tree);
    }
}
