#include "gkr_planning.h"

#include "gkr_layout.h"
#include "pile_plan.h"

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
    while (layer < self->forest->depth && layer_starts_bundled(rank, trees_deeper_than(self, layer), layer))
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
        columns += tree->columns = (uint32_t)shape->given.columns;
        tree->depth = self->stacked_leaves ? shapes->depth : shape->depth;
        ARENA_TRY(tree->layers, for_rank->memory, tree->depth + 1, error);
    }
    if (self->stacked_leaves)
        return pile_plan_trees(self, for_rank, error);
    if (layer_has_bundle(rank, shapes->tree_count, columns)) {
        ARENA_TRY(self->bundle, for_rank->memory, shapes->depth + 1, error);
        self->bundled = deepest_bundled(self, rank);
        self->gathers_on_device = rank->ranks > 1;
    }
    FOR_EACH_TREE(tree, self) {
        tree->joined = min_u32(tree->depth, self->bundled);
        tree->top = self->bundle ? (unsigned)max_u64(tree->joined, tree->depth - tree->leaves.local_rounds)
                                 : top_for_host(tree, layer_tail_parents(rank, shapes->tree_count));
    }
    return CUBESUM_OK;
}

/* Gives a tree its tables, and starts the one that reads the children. */
static void start_tree(gkr_plan *self, const machine *rank, tree_plan *tree, unsigned children,
                       table_schedule *split, table_schedule *whole) {
    holding how = tree_holding(self, tree, children);
    tree->layers[children].split = split;
    tree->layers[children].whole = whole;
    layer_start(how == HELD_WHOLE ? whole : split, (size_t)(tree - self->trees),
                tree_nodes(tree, children, how), location_of(how), tree->columns,
                layer_tail_parents(rank, self->forest->tree_count));
}

static void note_host_folds(gkr_plan *self, const round_schedule *rounds) {
    for (const table_schedule *each = rounds->tables; each < rounds->tables + rounds->table_count; each++)
        schedule_raise_buffer_bytes(each, ON_HOST, self->trees[each->number].host_fold_bytes);
}

static cubesum_status schedule_layer(gkr_plan *self, const planner *for_rank, unsigned layer,
                                     cubesum_error *error) {
    round_schedule *rounds = &self->layers[layer];
    const machine *rank = &for_rank->machine;
    size_t live = trees_deeper_than(self, layer), apart = self->bundle && layer < self->bundled ? 0 : live;
    CUBESUM_TRY(layer_open(rounds, for_rank->memory,
                           apart * (1 + self->gathers_on_device) + (self->bundle != NULL), layer, error));
    table_schedule *split = rounds->tables;
    for (tree_plan *tree = self->trees; split < rounds->tables + apart; tree++) {
        if (tree->depth <= layer)
            continue;
        start_tree(self, rank, tree, layer + 1, split, self->gathers_on_device ? split + apart : NULL);
        split++;
    }
    if (self->bundle) {
        layer_schedule_bundle(rounds, rank, live, layer);
        self->bundle[layer + 1].layer.whole = &rounds->tables[rounds->table_count - 1];
    } else {
        layer_schedule(rounds, rank);
        note_host_folds(self, rounds);
    }
    return schedule_passes(rounds, for_rank->memory, error);
}

static cubesum_status schedule_stacked_layer(gkr_plan *self, const planner *for_rank, unsigned layer,
                                             cubesum_error *error) {
    round_schedule *rounds = &self->layers[layer];
    size_t apart = self->piles[layer + 1].apart;
    CUBESUM_TRY(
        layer_open(rounds, for_rank->memory, apart + pile_most_tables(self, layer + 1), layer, error));
    for (size_t i = 0; i < apart; i++)
        start_tree(self, &for_rank->machine, &self->trees[i], layer + 1, &rounds->tables[i], NULL);
    pile_plan_steps(self, &for_rank->machine, layer + 1);
    return schedule_passes(rounds, for_rank->memory, error);
}

static size_t gathered_words(const gkr_plan *self, unsigned layer, unsigned round) {
    return self->gathers_on_device ? layer_gathered_words(&self->layers[layer], round, round + 1) : 0;
}

static void lay_out_results(gkr_plan *self) {
    size_t count = self->forest->tree_count;
    self->riders_at = round_up(count, FLAG_WORDS);
    self->roots_at = self->riders_at + round_up(self->rider_words, ELEMENT_WORDS);
    self->roots_end = self->roots_at + (self->bundle ? count * NODE_WORDS : 0);
    self->taken_words = self->roots_end;
    for (unsigned layer = 0; layer < self->forest->depth; layer++) {
        self->taken_words = max_u64(self->taken_words, self->layers[layer].result_words);
        for (unsigned round = 0; round <= layer; round++)
            self->most_gathered_words =
                max_u64(self->most_gathered_words, gathered_words(self, layer, round));
    }
    self->tops_end = self->gathers_on_device ? self->taken_words : self->roots_end;
    FOR_EACH_TREE(tree, self) {
        tree->top_at = self->tops_end;
        if (self->gathers_on_device || !self->bundle)
            self->tops_end += tree_nodes(tree, tree->top, HELD_SPLIT).height * tree->columns * NODE_WORDS;
    }
    size_t *summed = self->gathers_on_device ? &self->most_gathered_words : &self->taken_words;
    *summed = max_u64(*summed, self->tops_end);
    self->result_words = max_u64(self->taken_words, self->tops_end) + 1; /* and a flag that nobody reads */
}

cubesum_status gkr_plan_make(gkr_plan *self, const planner *for_rank, cubesum_error *error) {
    CUBESUM_TRY(shape_trees(self, for_rank, error));
    ARENA_TRY(self->layers, for_rank->memory, self->forest->depth, error);
    for (unsigned layer = 0; layer < self->forest->depth; layer++) {
        CUBESUM_TRY((self->piles ? schedule_stacked_layer : schedule_layer)(self, for_rank, layer, error));
        self->cells += schedule_cells(&self->layers[layer]);
    }
    lay_out_results(self);
    gkr_layout_make(self, &for_rank->machine, SIZE_MAX);
    return CUBESUM_OK;
}

static void add_layer_cost(planner *total, const gkr_plan *self, unsigned layer) {
    const round_schedule *rounds = &self->layers[layer];
    schedule_add_cost(total, rounds);
    for (unsigned round = 0; round <= layer; round++)
        if (gathered_words(self, layer, round) > 0)
            planner_add_collect(total, gathered_words(self, layer, round));
    total->cost.work[WORK_MESSAGES] += self->bundle ? layer : (double)rounds->table_count * layer;
    total->cost.work[WORK_MESSAGES] +=
        self->piles ? 0 : (double)trees_deeper_than(self, layer) / 2; /* for the children */
    for (const table_schedule *tree = rounds->tables; tree < rounds->tables + rounds->table_count; tree++)
        FOR_EACH_STEP(each, tree)
            if (each->where == ON_DEVICE)
                total->cost.work[WORK_FRACTIONS] += (double)step_folded(each).rows * layer_columns(tree);
}

void gkr_plan_add_cost(planner *total, const gkr_plan *self) {
    planner_add_memory(total, self->bytes[ON_DEVICE]);
    planner_add_collect(total, self->tops_end);
    if (self->piles)
        pile_add_cost(total, self);
    for (unsigned layer = 0; layer < self->forest->depth; layer++)
        add_layer_cost(total, self, layer);
}
