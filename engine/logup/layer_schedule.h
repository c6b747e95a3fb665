/* The cost rules for one layer of a GKR: how many rounds a pass takes, and when a tree moves to the host. The
 * layer's sumcheck runs over parents, and a row holds a parent's two children for each of a tree's columns.
 */
#pragma once

#include "engine/statement/forest.h"
#include "engine/sumcheck/schedule.h"

/* A host holds a tree's nodes as one column in low order, in which the columns follow each other, padded. */
static inline shard layer_on_host(shard nodes, uint32_t columns) {
    uint64_t rows = (uint64_t)columns << nodes.variables;
    return shard_of_rank(CUBESUM_LOW, rows, variables_of(rows), 0, 1);
}

/* Each of so many trees goes to the host once it has no more parents than this. */
uint64_t layer_tail_parents(const machine *rank, size_t tree_count);

/* Starts a tree's part, from its layer of children. `steps` is space for them. */
void layer_start(table_schedule *tree, step *steps, shard children, location where, uint32_t columns,
                 uint64_t tail_parents);

static inline uint32_t layer_columns(const table_schedule *tree) {
    return (uint32_t)(tree->row_elements[ON_DEVICE] / CHILDREN_VALUES);
}

/* Adds all steps of the trees that have been started. They add to one grid, and so take their rounds
 * together. */
void layer_schedule(round_schedule *layer, const machine *rank);

/* Many trees' tails are too much for a host. A rank that has all rows keeps them on its device instead, in a
 * bundle: one table with a column for each tree, which holds all its nodes in the order of the rounds. */
#define BUNDLE_NUMBER SIZE_MAX

bool layer_has_bundle(const machine *rank, size_t tree_count, uint64_t columns);
bool layer_suits_bundle(const machine *rank, size_t tree_count, unsigned variables);

/* In place of layer_schedule. Any trees that have been started join the bundle at their end, and that is
 * added as the last table. `steps` is space for its own. */
void layer_schedule_bundle(round_schedule *layer, const machine *rank, step *steps, size_t tree_count,
                           unsigned variables);
