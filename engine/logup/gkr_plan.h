/* All of a GKR that follows from shapes: where its trees' layers lie, and each layer's schedule. */
#pragma once

#include "engine/statement/forest.h"
#include "layer_schedule.h"

/* Offsets in a location's block: of a layer, and of the two folds of the sumcheck over it. */
typedef struct layer_plan {
    size_t at[LOCATIONS];
    size_t fold_bytes[2], folds_at[2]; /* the device's */
    size_t bundled_at;                 /* likewise */
} layer_plan;

typedef struct tree_plan {
    bool has_base_leaves; /* in their numerators or denominators */
    /* Planned. */
    shard leaves;
    uint32_t columns;
    unsigned depth;
    unsigned given;     /* the layer that merging starts from */
    unsigned kept;      /* deeper layers, unless they are the caller's, are made again in their turn */
    unsigned top;       /* the layers up to this one are in the bundle, or else on every host */
    layer_plan *layers; /* by their number of variables */
    size_t host_fold_bytes[2], host_folds_at[2];
    size_t top_at; /* in the results, where the ranks gather it; or with a bundle, of the root */
} tree_plan;

typedef struct gkr_plan {
    const forest *forest;
    tree_plan *trees;
    bool makes_leaves; /* in its own block, with the first layers above them; else they are the caller's */
    /* Planned. */
    round_schedule *layers; /* by the parents' number of variables */
    layer_plan *bundle; /* NULL without one; else by layer, and it lies there once the trees have joined */
    unsigned bundled;   /* up to this layer, that is from the start */
    size_t top_words, result_words, results_at;
    size_t bytes[LOCATIONS];
    double cells;
} gkr_plan;

/* Where a layer's sumcheck finds it, unless that is in the bundle. Only the top is at both locations. */
static inline location tree_location(const tree_plan *tree, unsigned layer) {
    return layer > tree->top ? ON_DEVICE : ON_HOST;
}

static inline shard tree_nodes(const tree_plan *tree, unsigned layer, location where) {
    if (where == ON_DEVICE)
        return shard_folded(tree->leaves, tree->depth - layer);
    return shard_folded(layer_on_host(shard_folded(tree->leaves, tree->depth - tree->top), tree->columns),
                        tree->top - layer);
}

#define FOR_EACH_TREE(each, plan)                                                                            \
    for (tree_plan * (each) = (plan)->trees; (each) < (plan)->trees + (plan)->forest->tree_count; (each)++)
