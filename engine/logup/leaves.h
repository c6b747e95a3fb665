/* Making a statement's leaves from its tables, as often as its trees need them. A table that cannot be read
 * raises the reading's flag. */
#pragma once

#include "counts.h"
#include "engine/verifier/lookups.h"
#include "leaves_plan.h"
#include "trees.h"

typedef struct leaf_maker {
    const leaves_plan *plan;
    const tree_set *trees;
    reading rows;
    tuple_weights drawn;
    /* Its own. */
    leaf_job *tables; /* as far as all jobs of a table are alike */
    leaf_job *queued;
    size_t queued_count;
    claim_pass *programs;
    bool has_atoms; /* the resident tables' are computed */
} leaf_maker;

/* Starts zeroed but for its first two members. Once the weights are drawn, it takes them, and the reading
 * starts. */
cubesum_status leaves_open(leaf_maker *self, arena *memory, cubesum_error *error);
void leaves_take_weights(leaf_maker *self);

/* The layers that merging starts from, and those below them that are kept. It also adds up the counts. */
void leaves_make_first(leaf_maker *self, const count_check *counts);

/* As a layer_maker. */
void leaves_make_layer(void *maker, unsigned layer);

/* One tree's leaves, in the place of all trees, which are lost. */
fraction_columns leaves_make_alone(leaf_maker *self, size_t tree);
