/* A stack's piles on the device: joining trees to them, and building the layers up to the root. */
#pragma once

#include "layer_jobs.h"
#include "pile_plan.h"
#include "trees.h"

/* The nodes with which one of the piles of a layer's sumcheck starts. Number 0 is the layer's own. */
fraction_store pile_start(const tree_set *trees, unsigned layer, size_t number);

/* A pile that is put together from the folds of some trees, and on rank 0 of the pile before it. */
typedef struct pile_join {
    const tree_set *trees;
    fraction_store nodes;
    uint64_t first_row;
    layer_pass pass;
} pile_join;

pile_join pile_join_begin(const tree_set *trees, fraction_store nodes, shard rows);

/* `first_column` is 0 for a pile. */
void pile_join_add(pile_join *self, parent_rows from, unsigned fold_bits, uint64_t first_column);

/* Collective, once the pass has been run. */
cubesum_status pile_join_end(const pile_join *self, cubesum_error *error);

/* Collective. As trees_build, for a stack. It has one root, and no riders. */
cubesum_status pile_build(const tree_set *trees, cubesum_error *error);
