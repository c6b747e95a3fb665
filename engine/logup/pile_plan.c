#include "pile_plan.h"

shard pile_rows(const gkr_plan *self, size_t apart, unsigned bits) {
    uint64_t first = apart < self->forest->tree_count
                         ? self->trees[apart].first_column << self->trees[apart].leaves.variables
                         : self->stacked_leaves;
    shard all = shard_of_rank(CUBESUM_LOW, self->stacked_leaves, self->forest->depth, 0, 1);
    all.map.first = first;
    return pile_as_held(shard_folded(all, bits));
}

uint64_t pile_start_nodes(const gkr_plan *self, unsigned layer, size_t number) {
    return number == 0 ? pile_of_layer(self, layer).rows
                       : 2 * pile_as_held(pile_tables(self, layer)[number].steps->input).rows;
}

size_t pile_at_round(const gkr_plan *self, unsigned layer, unsigned round) {
    size_t pile = pile_table_count(self, layer) - 1;
    while (pile_tables(self, layer)[pile].steps->bound > round)
        pile--;
    return pile;
}

/* How many trees stay apart for a pass of some rounds, over the parents that `bits` variables leave. Each
 * join is a collective, so one that has to be takes along all that is small. */
static size_t still_apart(const gkr_plan *self, const machine *rank, size_t apart, unsigned bits,
                          unsigned rounds) {
    uint64_t small = layer_bundle_parents(rank);
    if (self->stacked_leaves >> bits <= small)
        return 0;
    size_t able = 0;
    while (able < apart && self->trees[able].leaves.local_rounds >= bits + rounds)
        able++;
    while (able > 0 && able < apart && pile_rows(self, able - 1, bits).rows <= small)
        able--;
    return able;
}

/* A tree that is apart in a layer can take any first pass there. */
cubesum_status pile_plan_trees(gkr_plan *self, const planner *for_rank, cubesum_error *error) {
    unsigned depth = self->forest->depth;
    uint64_t leaves = 0;
    ARENA_TRY(self->piles, for_rank->memory, depth + 1, error);
    ARENA_TRY(self->bundle, for_rank->memory, depth + 1, error);
    FOR_EACH_TREE(tree, self) {
        tree->first_column = leaves >> tree->leaves.variables;
        leaves += tree->leaves.height * tree->columns;
    }
    for (unsigned layer = depth + 1; layer-- > 0;) {
        pile_plan *pile = &self->piles[layer];
        size_t below = pile_apart_below(self, layer);
        pile->apart = still_apart(self, &for_rank->machine, below, depth - layer + 1, MAX_LAYER_ROUNDS);
        ARENA_TRY(pile->starts_at, for_rank->memory, pile_most_tables(self, layer), error);
        for (size_t i = pile->apart; i < below; i++)
            self->trees[i].top = self->trees[i].joined = layer;
    }
    return CUBESUM_OK;
}

static void start_pile(table_schedule *pile, const gkr_plan *self, const machine *rank, size_t apart,
                       unsigned bits, unsigned bound) {
    shard rows = pile_rows(self, apart, bits + bound);
    rows.rows = apart == 0 || rank->rank == 0 ? rows.rows : 0;
    layer_start_bundle(pile, 1, rows, bound);
}

void pile_plan_steps(gkr_plan *self, const machine *rank, unsigned layer) {
    round_schedule *rounds = &self->layers[layer - 1];
    size_t apart = self->piles[layer].apart;
    unsigned bits = self->forest->depth - layer + 1;
    table_schedule *pile = rounds->tables + apart;
    start_pile(pile, self, rank, apart, bits, 0);
    for (unsigned bound = 0, ahead; apart > 0; bound += ahead) {
        ahead = layer_rounds_for(rank, (self->stacked_leaves >> (bits + bound)) / (uint64_t)rank->ranks);
        size_t staying = still_apart(self, rank, apart, bits + bound, ahead);
        if (staying < apart)
            start_pile(++pile, self, rank, apart = staying, bits, bound);
        for (size_t i = 0; apart > 0 && i <= apart; i++)
            schedule_add(i < apart ? &rounds->tables[i] : pile, ahead, false);
    }
    layer_finish_bundle(pile, rank);
    rounds->table_count = (size_t)(pile + 1 - rounds->tables);
    layer_share_sums(rounds);
}

void pile_reserve_kept(size_t *stack, const gkr_plan *self, unsigned layer) {
    pile_plan *pile = &self->piles[layer];
    pile->starts_at[0] = workspace_reserve(stack, pile_of_layer(self, layer).rows, NODE_BYTES);
    if (pile_grows_in(self, layer))
        pile->merged_at = workspace_reserve(
            stack, pile_rows(self, pile_apart_below(self, layer), self->forest->depth - layer).rows,
            NODE_BYTES);
}

/* The piles take turns with two buffers for their folds. Their starts last, as the leaves' are read again. */
void pile_reserve_turn(size_t *block, const gkr_plan *self, unsigned layer) {
    size_t bytes[2] = {0};
    uint64_t nodes = 0;
    for (size_t i = 0; layer > 0 && i < pile_table_count(self, layer); i++) {
        schedule_raise_buffer_bytes(&pile_tables(self, layer)[i], ON_DEVICE, bytes);
        nodes += pile_start_nodes(self, layer, i);
        if (i > 0)
            self->piles[layer].starts_at[i] =
                workspace_reserve(block, pile_start_nodes(self, layer, i), NODE_BYTES);
    }
    for (unsigned i = 0; i < 2; i++)
        self->bundle[layer].layer.folds_at[i] = workspace_reserve(block, bytes[i], 1);
    if (layer == self->forest->depth)
        self->piles[layer].scratch_at = workspace_reserve(block, nodes / 3, NODE_BYTES);
}

void pile_add_cost(planner *total, const gkr_plan *self) {
    for (unsigned layer = 1; layer <= self->forest->depth; layer++)
        for (size_t i = !pile_grows_in(self, layer); i < pile_table_count(self, layer); i++)
            count_collective(&total->cost.sent, total->machine.ranks,
                             pile_start_nodes(self, layer, i) * NODE_WORDS);
}
