/* Planning a stack. A tree of it stays apart, on the ranks that hold its rows, only while it has rows to
 * merge or fold. After that its nodes meet those of its neighbours, so it joins the pile: one column with the
 * nodes of all later trees. Trees join the layers' piles on the way to the root, and again in each layer's
 * sumcheck. */
#pragma once

#include "gkr_plan.h"

/* The pile of the trees from number `apart` on, once so many of the leaves' variables are merged or folded.
 * It has the form of a rank's shard of the whole layer. */
shard pile_rows(const gkr_plan *self, size_t apart, unsigned bits);

static inline shard pile_of_layer(const gkr_plan *self, unsigned layer) {
    return pile_rows(self, self->piles[layer].apart, self->forest->depth - layer);
}

/* The trees that were apart in the layer below. */
static inline size_t pile_apart_below(const gkr_plan *self, unsigned layer) {
    return layer < self->forest->depth ? self->piles[layer + 1].apart : self->forest->tree_count;
}

static inline bool pile_grows_in(const gkr_plan *self, unsigned layer) {
    return self->piles[layer].apart < pile_apart_below(self, layer);
}

/* Only rank 0 sums a pile until it has all trees, but every rank holds it. */
static inline shard pile_as_held(shard summed) {
    summed.rows = summed.height - summed.map.first;
    return summed;
}

/* The sumcheck over a layer has a table for each tree that is apart. Then it has one for the layer's pile,
 * and one more for each round in which trees join that. */
static inline const table_schedule *pile_tables(const gkr_plan *self, unsigned layer) {
    return self->layers[layer - 1].tables + self->piles[layer].apart;
}

static inline size_t pile_table_count(const gkr_plan *self, unsigned layer) {
    return self->layers[layer - 1].table_count - self->piles[layer].apart;
}

/* With which one of those starts. */
uint64_t pile_start_nodes(const gkr_plan *self, unsigned layer, size_t number);

/* The number of the last pile that has started by this round. */
size_t pile_at_round(const gkr_plan *self, unsigned layer, unsigned round);

/* Gives the trees their places and their tops, and the layers their piles. */
cubesum_status pile_plan_trees(gkr_plan *self, const planner *for_rank, cubesum_error *error);

/* The steps of the sumcheck over a layer, whose trees have been started. */
void pile_plan_steps(gkr_plan *self, const machine *rank, unsigned layer);

/* So many tables will do for its piles. */
static inline size_t pile_most_tables(const gkr_plan *self, unsigned layer) {
    return 1 + min_u64(self->piles[layer].apart, layer / 2);
}

/* What a layer keeps until its turn, and what it needs in that. */
void pile_reserve_kept(size_t *stack, const gkr_plan *self, unsigned layer);
void pile_reserve_turn(size_t *block, const gkr_plan *self, unsigned layer);

/* The joins, while the stack is built and proved. */
void pile_add_cost(planner *total, const gkr_plan *self);
