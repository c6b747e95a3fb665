/* The cost rules for one layer of a GKR: how many rounds a pass takes, and when a tree is gathered. The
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

/* Gives a layer of so many variables its tables, which have no rows until they are started. */
cubesum_status layer_open(round_schedule *layer, arena *memory, size_t table_count, unsigned variables,
                          cubesum_error *error);

/* Starts a tree's table, from its layer of children. */
void layer_start(table_schedule *tree, size_t number, shard children, location where, uint32_t columns,
                 uint64_t tail_parents);

static inline uint32_t layer_columns(const table_schedule *tree) {
    return (uint32_t)(tree->row_elements[ON_DEVICE] / CHILDREN_VALUES);
}

/* Of a pass on the device, over so many of one rank's parents. */
unsigned layer_rounds_for(const machine *rank, uint64_t parents);

/* Has all steps of a pass add to one grid, once they are scheduled. */
void layer_share_sums(round_schedule *layer);

/* Adds the steps of a table for each tree, which ends on the hosts. They add to one grid, and so take their
 * rounds together. */
void layer_schedule(round_schedule *layer, const machine *rank);

/* Many trees' tails are too much for a host. Every rank keeps them on its device instead, in a bundle: one
 * table with a column for each tree, which holds all its nodes in the order of the rounds. */
#define BUNDLE_NUMBER SIZE_MAX

static inline shard layer_in_bundle(unsigned variables) {
    return shard_of_rank(CUBESUM_LOW, power_of_two(variables), variables, 0, 1);
}

bool layer_has_bundle(const machine *rank, size_t tree_count, uint64_t columns);
bool layer_starts_bundled(const machine *rank, size_t tree_count, unsigned variables);

/* Trees join a bundle once they have no more than this. */
uint64_t layer_bundle_parents(const machine *rank);

/* The first starts a bundle's table once `bound` rounds are over. The second adds all steps that are left,
 * which every rank takes alone. */
void layer_start_bundle(table_schedule *bundle, size_t tree_count, shard rows, unsigned bound);
void layer_finish_bundle(table_schedule *bundle, const machine *rank);

/* In place of layer_schedule. The last table is the bundle. Unless the layer starts there, each tree has a
 * table before it, and joins the bundle at that one's end. On several ranks each tree then has a second one,
 * for its rows once they are whole: the first one's end is a gather, and the second one's joins. */
void layer_schedule_bundle(round_schedule *layer, const machine *rank, size_t tree_count, unsigned variables);

/* Of such a layer on several ranks: how many trees are apart, and what the end of a split one gathers. */
static inline size_t layer_split_count(const round_schedule *layer) { return layer->table_count / 2; }

static inline size_t layer_words_of_gather(const table_schedule *split) {
    return step_gathered_words(split, split->end);
}

/* The words of all those that end in these rounds. */
size_t layer_gathered_words(const round_schedule *layer, unsigned first_round, unsigned end_round);
