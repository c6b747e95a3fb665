#include "gkr_layout.h"

#include "kernels/leaves.h"
#include "pile_plan.h"

/* Small trees keep all their layers, as far as those add a quarter to the stack, or this much. */
enum { LEAST_SPARE_BYTES = 32 << 20 };

size_t gkr_layout_numerator_bytes(const gkr_plan *self, const tree_plan *tree, uint64_t rows) {
    size_t block = 0;
    workspace_reserve(&block, rows * tree->columns,
                      field_value_bytes(self->forest->field, !tree->has_base_leaves));
    return block;
}

size_t gkr_layout_leaf_bytes(const gkr_plan *self, const tree_plan *tree, uint64_t rows) {
    size_t block = gkr_layout_numerator_bytes(self, tree, rows);
    workspace_reserve(&block, rows * tree->columns, sizeof(element));
    return block;
}

static size_t node_bytes(const tree_plan *tree, unsigned layer, holding how) {
    size_t block = 0;
    workspace_reserve(&block, tree_nodes(tree, layer, how).rows * tree_columns(tree, how), NODE_BYTES);
    return block;
}

static size_t split_bytes(const gkr_plan *self, const tree_plan *tree, unsigned layer) {
    if (layer < tree->depth)
        return node_bytes(tree, layer, HELD_SPLIT);
    return self->makes_leaves ? gkr_layout_leaf_bytes(self, tree, tree->leaves.rows) : 0;
}

static size_t bytes_of_layers(const gkr_plan *self, const tree_plan *tree, unsigned first, unsigned last) {
    size_t bytes = 0;
    for (unsigned layer = first; layer <= last; layer++)
        bytes = add_bytes(bytes, split_bytes(self, tree, layer));
    return bytes;
}

static size_t kept_bytes(const gkr_plan *self) {
    size_t bytes = 0;
    FOR_EACH_TREE(tree, self)
        bytes = add_bytes(bytes, bytes_of_layers(self, tree, tree->top, tree->kept));
    return bytes;
}

/* The highest layer that the leaves' own kernel makes. */
static unsigned fused_layer(const tree_plan *tree) {
    return tree->depth - min_u32(MAX_FUSED_LAYERS, tree->depth - tree->top);
}

/* A caller's tree then takes no more than its leaves do. In high order the layer above those has half the
 * padded rows, however few lie past these. */
static unsigned kept_of_given(const tree_plan *tree) {
    bool is_large =
        tree->top + 2 < tree->depth &&
        (tree->has_base_leaves || 10 * shard_folded(tree->leaves, 1).height > 7 * tree->leaves.height);
    return tree->depth - (is_large ? 2 : 0);
}

static void keep_small_trees(const gkr_plan *self, const machine *rank) {
    size_t spare = rank->tuning.drops_layers ? 0 : max_u64(kept_bytes(self) / 4, LEAST_SPARE_BYTES);
    for (unsigned size = 0; size <= self->forest->depth; size++) {
        FOR_EACH_TREE(tree, self) {
            bool is_due = tree->leaves.variables + variables_of(tree->columns) == size;
            size_t more = is_due ? bytes_of_layers(self, tree, tree->kept + 1, tree->depth) : SIZE_MAX;
            if (more <= spare) {
                spare -= more;
                tree->kept = tree->depth;
            }
        }
    }
}

/* The largest layers go first. */
static void keep_within(const gkr_plan *self, size_t allowed) {
    for (size_t most = allowed; most > 0 && kept_bytes(self) > allowed; most /= 2)
        FOR_EACH_TREE(tree, self)
            while (tree->kept > tree->top && split_bytes(self, tree, tree->kept) >= most)
                tree->kept--;
}

static void choose_kept(const gkr_plan *self, const machine *rank, size_t allowed) {
    FOR_EACH_TREE(tree, self)
        tree->kept = self->makes_leaves ? fused_layer(tree) : kept_of_given(tree);
    if (self->makes_leaves) {
        keep_small_trees(self, rank);
        keep_within(self, allowed);
    }
    FOR_EACH_TREE(tree, self)
        tree->given = self->makes_leaves ? min_u32(tree->kept, fused_layer(tree)) : tree->depth;
}

/* A streamed layer's first fold is stored even if the step only passes it on. */
static void reserve_folds(size_t *block, layer_plan *layer) {
    size_t bytes[2] = {0};
    if (layer->split) {
        table_schedule storing = *layer->split;
        if (layer->first_to_store) {
            storing.steps += layer->first_to_store - storing.steps;
            workspace_reserve(&bytes[storing.steps->buffer], step_folded(storing.steps).rows,
                              storing.row_elements[ON_DEVICE] * sizeof(element));
        }
        schedule_raise_buffer_bytes(&storing, ON_DEVICE, bytes);
    }
    if (layer->whole)
        schedule_raise_buffer_bytes(layer->whole, ON_DEVICE, bytes);
    for (unsigned i = 0; i < 2; i++)
        layer->folds_at[i] = workspace_reserve(block, bytes[i], 1);
}

/* What a tree needs only while this layer is the children. */
static void reserve_turn(size_t *block, const gkr_plan *self, const tree_plan *tree, unsigned layer) {
    layer_plan *own = &tree->layers[layer];
    if (layer > tree->kept && !own->first_to_store)
        own->at[HELD_SPLIT] = workspace_reserve(block, split_bytes(self, tree, layer), 1);
    reserve_folds(block, own);
}

static size_t turn_bytes(const gkr_plan *self, const tree_plan *tree, unsigned layer) {
    size_t bytes = 0;
    reserve_turn(&bytes, self, tree, layer);
    return bytes;
}

/* False if no step is left to stream. */
static bool stream_further(layer_plan *layer) {
    const step *last = layer->first_to_store ? layer->first_to_store : layer->split->steps;
    bool can = last < layer->split->end && last[1].where == ON_DEVICE;
    layer->first_to_store = can ? last + 1 : layer->first_to_store;
    return can;
}

/* Streams the trees that need more than `most` in their turn. Gives what all those that could be need. */
static size_t stream_above(const gkr_plan *self, unsigned layer, size_t most) {
    size_t bytes = 0;
    FOR_EACH_TREE(tree, self) {
        if (layer <= tree->kept || layer > tree->depth)
            continue;
        for (bool can = true; can && turn_bytes(self, tree, layer) > most;)
            can = stream_further(&tree->layers[layer]);
        bytes = add_bytes(bytes, turn_bytes(self, tree, layer));
    }
    return bytes;
}

/* A stack's leaves are held only where they are kept. */
static void choose_streamed(const gkr_plan *self, unsigned layer, size_t allowed) {
    FOR_EACH_TREE(tree, self) {
        if (layer <= tree->depth)
            tree->layers[layer].first_to_store = NULL;
        if (self->piles && layer == tree->depth && layer > tree->kept)
            stream_further(&tree->layers[layer]);
    }
    for (size_t most = allowed; stream_above(self, layer, most) > allowed && most > 0;)
        most /= 2;
}

static void reserve_bundled(size_t *stack, const gkr_plan *self, unsigned layer) {
    uint64_t count = 0;
    FOR_EACH_TREE(tree, self)
        if (tree->depth >= layer)
            tree->layers[layer].at[HELD_BUNDLED] = *stack + (count++ * NODE_BYTES << layer);
    self->bundle[layer].layer.at[HELD_BUNDLED] = workspace_reserve(stack, count << layer, NODE_BYTES);
}

static void reserve_kept(size_t *stack, const gkr_plan *self, unsigned layer) {
    FOR_EACH_TREE(tree, self) {
        if (layer >= tree->top && layer <= tree->kept)
            tree->layers[layer].at[HELD_SPLIT] = workspace_reserve(stack, split_bytes(self, tree, layer), 1);
        if (self->bundle && layer >= tree->joined && layer < tree->top)
            tree->layers[layer].at[HELD_WHOLE] =
                workspace_reserve(stack, node_bytes(tree, layer, HELD_WHOLE), 1);
    }
    if (self->piles)
        pile_reserve_kept(stack, self, layer);
    else if (self->bundle && layer > 0 && layer <= self->bundled)
        reserve_bundled(stack, self, layer);
}

static void reserve_bundle_turn(size_t *block, const gkr_plan *self, unsigned layer) {
    bundle_plan *bundle = &self->bundle[layer];
    if (layer > self->bundled) {
        const table_schedule *joined = bundle->layer.whole;
        bundle->layer.at[HELD_BUNDLED] = workspace_reserve(
            block, joined->steps->input.rows * joined->row_elements[ON_DEVICE], sizeof(element));
    }
    if (self->gathers_on_device && layer > self->bundled)
        bundle->gathered_at = workspace_reserve(
            block, layer_gathered_words(&self->layers[layer - 1], 0, layer), sizeof(uint64_t));
    reserve_folds(block, &bundle->layer);
}

/* Gives the size of the block while this layer is the children. */
static size_t lay_out_layer(size_t *stack, const gkr_plan *self, unsigned layer, size_t allowed) {
    reserve_kept(stack, self, layer);
    size_t block = *stack;
    if (self->makes_leaves)
        choose_streamed(self, layer, bytes_left(allowed, block));
    FOR_EACH_TREE(tree, self)
        if (layer <= tree->depth)
            reserve_turn(&block, self, tree, layer);
    if (self->bundle)
        (self->piles ? pile_reserve_turn : reserve_bundle_turn)(&block, self, layer);
    return block;
}

/* The bundle's roots, and the tops that are gathered for it, are made in the results. */
static void place_in_results(const gkr_plan *self, tree_plan *tree) {
    tree->layers->at[HELD_BUNDLED] =
        self->results_at + self->roots_at * sizeof(uint64_t) + (size_t)(tree - self->trees) * NODE_BYTES;
    tree->layers[tree->top].at[HELD_WHOLE] = self->results_at + tree->top_at * sizeof(uint64_t);
}

static void lay_out_host(size_t *block, tree_plan *tree) {
    for (unsigned layer = 0; layer <= tree->top; layer++)
        tree->layers[layer].at[HELD_ON_HOST] =
            workspace_reserve(block, node_bytes(tree, layer, HELD_ON_HOST), 1);
    for (unsigned i = 0; i < 2; i++)
        tree->host_folds_at[i] = workspace_reserve(block, tree->host_fold_bytes[i], 1);
}

/* The stack leaves half of the budget to the layers that are made beside it. */
void gkr_layout_make(gkr_plan *self, const machine *rank, size_t allowed) {
    choose_kept(self, rank, allowed / 2 + 1);
    size_t stack = self->bytes[ON_DEVICE] = self->bytes[ON_HOST] = 0;
    for (unsigned layer = self->forest->depth + 1; layer-- > 0;)
        self->bytes[ON_DEVICE] = max_u64(self->bytes[ON_DEVICE], lay_out_layer(&stack, self, layer, allowed));
    self->results_at = workspace_reserve(&self->bytes[ON_DEVICE], self->result_words, sizeof(uint64_t));
    FOR_EACH_TREE(tree, self) {
        if (self->bundle)
            place_in_results(self, tree);
        else
            lay_out_host(&self->bytes[ON_HOST], tree);
    }
}
