#include "gkr_layout.h"

enum { NODE_BYTES = FRACTION_VALUES * sizeof(element) };

/* Small trees keep all their layers, as far as those add a quarter to the stack, or this much. */
enum { LEAST_SPARE_BYTES = 32 << 20 };

size_t gkr_layout_numerator_bytes(const gkr_plan *self, const tree_plan *tree) {
    size_t block = 0;
    workspace_reserve(&block, tree->leaves.rows * tree->columns,
                      field_value_bytes(self->forest->field, !tree->has_base_leaves));
    return block;
}

static void reserve_layer(size_t *block, const gkr_plan *self, tree_plan *tree, unsigned layer) {
    uint64_t nodes = tree_nodes(tree, layer, ON_DEVICE).rows * tree->columns;
    tree->layers[layer].at[ON_DEVICE] = *block;
    if (layer < tree->depth) {
        workspace_reserve(block, nodes, NODE_BYTES);
    } else if (self->makes_leaves) {
        workspace_reserve(block, gkr_layout_numerator_bytes(self, tree), 1);
        workspace_reserve(block, nodes, sizeof(element));
    }
}

static void reserve_folds(size_t *block, layer_plan *layer) {
    for (unsigned i = 0; i < 2; i++)
        layer->folds_at[i] = workspace_reserve(block, layer->fold_bytes[i], 1);
}

static size_t bytes_of_layers(const gkr_plan *self, tree_plan *tree, unsigned first, unsigned last) {
    size_t bytes = 0;
    for (unsigned layer = first; layer <= last; layer++)
        reserve_layer(&bytes, self, tree, layer);
    return bytes;
}

/* A caller's tree then takes no more than its leaves do. In high order the layer above those has half the
 * padded rows, however few lie past these. */
static unsigned kept_of_given(const tree_plan *tree) {
    bool is_large =
        tree->top + 2 < tree->depth &&
        (tree->has_base_leaves || 10 * shard_folded(tree->leaves, 1).height > 7 * tree->leaves.height);
    return tree->depth - (is_large ? 2 : 0);
}

static void choose_kept(const gkr_plan *self, const machine *rank) {
    size_t stack = 0;
    FOR_EACH_TREE(tree, self) {
        tree->kept = self->makes_leaves ? tree->given : kept_of_given(tree);
        stack = add_bytes(stack, bytes_of_layers(self, tree, tree->top, tree->kept));
    }
    size_t spare = rank->tuning.drops_layers ? 0 : max_u64(stack / 4, LEAST_SPARE_BYTES);
    for (unsigned depth = 0; self->makes_leaves && depth <= self->forest->depth; depth++) {
        FOR_EACH_TREE(tree, self) {
            size_t more =
                tree->depth == depth ? bytes_of_layers(self, tree, tree->kept + 1, depth) : SIZE_MAX;
            if (more <= spare) {
                spare -= more;
                tree->kept = depth;
            }
        }
    }
}

/* The roots go straight to the results. */
static void reserve_bundled(size_t *stack, const gkr_plan *self, unsigned layer) {
    uint64_t count = 0;
    FOR_EACH_TREE(tree, self)
        if (tree->depth >= layer)
            tree->layers[layer].bundled_at = *stack + (count++ * NODE_BYTES << layer);
    self->bundle[layer].bundled_at = workspace_reserve(stack, layer ? count << layer : 0, NODE_BYTES);
}

/* Gives the size of the block while this layer is the children. */
static size_t lay_out_layer(size_t *stack, const gkr_plan *self, unsigned layer) {
    FOR_EACH_TREE(tree, self)
        if (layer >= tree->top && layer <= tree->kept)
            reserve_layer(stack, self, tree, layer);
    if (self->bundle && layer <= self->bundled)
        reserve_bundled(stack, self, layer);
    size_t block = *stack;
    FOR_EACH_TREE(tree, self) {
        if (layer > tree->kept && layer <= tree->depth)
            reserve_layer(&block, self, tree, layer);
        if (layer <= tree->depth)
            reserve_folds(&block, &tree->layers[layer]);
    }
    if (self->bundle && layer > self->bundled) {
        const round_schedule *rounds = &self->layers[layer - 1];
        const table_schedule *joined = &rounds->tables[rounds->table_count - 1];
        self->bundle[layer].bundled_at = workspace_reserve(
            &block, joined->steps->input.rows * joined->row_elements[ON_DEVICE], sizeof(element));
    }
    if (self->bundle)
        reserve_folds(&block, &self->bundle[layer]);
    return block;
}

static void lay_out_host(size_t *block, tree_plan *tree) {
    for (unsigned layer = 0; layer <= tree->top; layer++)
        tree->layers[layer].at[ON_HOST] =
            workspace_reserve(block, tree_nodes(tree, layer, ON_HOST).rows, NODE_BYTES);
    for (unsigned i = 0; i < 2; i++)
        tree->host_folds_at[i] = workspace_reserve(block, tree->host_fold_bytes[i], 1);
}

void gkr_layout_make(gkr_plan *self, const machine *rank) {
    choose_kept(self, rank);
    size_t stack = 0;
    for (unsigned layer = self->forest->depth + 1; layer-- > 0;)
        self->bytes[ON_DEVICE] = max_u64(self->bytes[ON_DEVICE], lay_out_layer(&stack, self, layer));
    self->results_at = workspace_reserve(&self->bytes[ON_DEVICE], self->result_words, sizeof(uint64_t));
    FOR_EACH_TREE(tree, self)
        if (!self->bundle)
            lay_out_host(&self->bytes[ON_HOST], tree);
}
