/* All of a GKR that follows from shapes: where its trees' layers lie, and each layer's schedule. */
#pragma once

#include "engine/statement/forest.h"
#include "layer_schedule.h"

enum { NODE_BYTES = FRACTION_VALUES * sizeof(element), NODE_WORDS = FRACTION_VALUES * ELEMENT_WORDS };

/* How a rank holds a layer. On the way to its root a tree is first split, and then either on every host, or
 * whole until it is bundled. */
typedef enum holding {
    HELD_SPLIT,   /* its own rows */
    HELD_WHOLE,   /* the rows of all ranks */
    HELD_BUNDLED, /* those as one column */
    HELD_ON_HOST, /* likewise */
    HOLDINGS
} holding;

static inline location location_of(holding how) { return how == HELD_ON_HOST ? ON_HOST : ON_DEVICE; }

/* A layer and the sumcheck over it. The offsets are in their location's block. */
typedef struct layer_plan {
    const table_schedule *split, *whole; /* or NULL. The bundle's is whole */
    /* If not NULL the layer is streamed: the steps up to this one make it by chunks, and none before it
     * stores its fold. */
    const step *first_to_store;
    size_t at[HOLDINGS];
    size_t folds_at[2]; /* the device's */
} layer_plan;

typedef struct tree_plan {
    shard leaves;
    bool has_base_leaves; /* in their numerators or denominators */
    /* Planned. */
    uint32_t columns;
    uint64_t first_column; /* in a stack: so many of its height would fit before it */
    unsigned depth;
    unsigned given;     /* the layer that merging starts from */
    unsigned kept;      /* deeper layers, unless they are the caller's, are made again in their turn */
    unsigned top;       /* the last one that is merged while it is split */
    unsigned joined;    /* the layers up to this one are in the bundle, if there is one */
    layer_plan *layers; /* by their number of variables */
    size_t host_fold_bytes[2], host_folds_at[2];
    size_t top_at; /* in the results, where the ranks gather it */
} tree_plan;

/* The layer of the bundle, and the ranks' folds on their way there. */
typedef struct bundle_plan {
    layer_plan layer;
    size_t gathered_at;
} bundle_plan;

/* A stack's last trees, as one column of a layer. */
typedef struct pile_plan {
    size_t apart;      /* the trees before those */
    size_t merged_at;  /* where the pile of the layer below is merged to, if more trees join it here */
    size_t *starts_at; /* of each pile of the layer's sumcheck. The first is the layer's own */
    size_t scratch_at; /* for the leaves' layer: a third of those, which their later folds take */
} pile_plan;

typedef struct gkr_plan {
    const forest *forest;
    tree_plan *trees;
    bool makes_leaves;  /* in its own block, with the first layers above them; else they are the caller's */
    size_t rider_words; /* of the caller's, which are summed over the ranks with the trees' tops */
    /* If not 0 the trees are a stack: one tree of the forest's depth, whose first so many leaves are their
     * columns, one after the other. Their heights are falling powers of two, in low order. */
    uint64_t stacked_leaves;
    /* Planned. */
    round_schedule *layers; /* by the parents' number of variables */
    bundle_plan *bundle; /* NULL without one; else by layer, and it lies there once the trees have joined */
    pile_plan *piles;    /* NULL without a stack; else by layer. Its last pile is a bundle of one tree */
    unsigned bundled;    /* up to this layer, that is from the start */
    bool gathers_on_device; /* as there is a bundle, and more than one rank */
    /* While the trees are built, the results hold a flag for each, the riders, the bundle's roots, and the
     * tops. Those that stay on the device lie beyond all that is ever taken to the host. */
    size_t riders_at, roots_at, roots_end, tops_end;
    size_t taken_words, result_words, results_at;
    size_t most_gathered_words; /* at once, on the device */
    size_t bytes[LOCATIONS];
    double cells;
} gkr_plan;

/* Where a layer's sumcheck finds it. */
static inline holding tree_holding(const gkr_plan *plan, const tree_plan *tree, unsigned layer) {
    if (layer > tree->top)
        return HELD_SPLIT;
    return !plan->bundle ? HELD_ON_HOST : layer > tree->joined ? HELD_WHOLE : HELD_BUNDLED;
}

static inline shard tree_nodes(const tree_plan *tree, unsigned layer, holding how) {
    switch (how) {
    case HELD_SPLIT:
        return shard_folded(tree->leaves, tree->depth - layer);
    case HELD_WHOLE:
        return shard_folded(shard_gathered(tree->leaves), tree->depth - layer);
    case HELD_BUNDLED:
        return layer_in_bundle(layer);
    default:
        return shard_folded(layer_on_host(shard_folded(tree->leaves, tree->depth - tree->top), tree->columns),
                            tree->top - layer);
    }
}

static inline uint32_t tree_columns(const tree_plan *tree, holding how) {
    return how == HELD_SPLIT || how == HELD_WHOLE ? tree->columns : 1;
}

#define FOR_EACH_TREE(each, plan)                                                                            \
    for (tree_plan * (each) = (plan)->trees; (each) < (plan)->trees + (plan)->forest->tree_count; (each)++)
