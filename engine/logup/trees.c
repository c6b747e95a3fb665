#include "trees.h"

#include "engine/base/fingerprint.h"
#include "engine/trace/source.h"
#include "gkr_layout.h"

cubesum_status trees_open(tree_set *self, cubesum_context *context, arena *memory, const gkr_plan *plan,
                          const fraction_columns *leaves, cubesum_error *error) {
    *self = (tree_set){context, plan, .leaves = leaves};
    CUBESUM_TRY(workspace_take(context, memory, &self->memory[ON_DEVICE], plan->bytes[ON_DEVICE], error));
    self->memory[ON_HOST] = arena_take(memory, plan->bytes[ON_HOST], 1);
    self->results = (result_buffer){(uint64_t *)(self->memory[ON_DEVICE] + plan->results_at),
                                    ARENA_ARRAY(memory, uint64_t, plan->result_words)};
    self->merges = ARENA_ARRAY(memory, merge_job, plan->forest->tree_count);
    self->roots = ARENA_ARRAY(memory, element, FRACTION_VALUES * plan->forest->tree_count);
    ARENA_TRY(self->jobs, memory, plan->forest->tree_count, error);
    context->main->ops->clear(context->main, self->results.words, plan->result_words * sizeof(uint64_t));
    return backend_status(context->main, error);
}

static fraction_store store_of(const tree_set *self, const tree_plan *tree, unsigned layer, location where) {
    return (fraction_store){(element *)(self->memory[where] + tree->layers[layer].at[where]),
                            tree_nodes(tree, layer, where).rows};
}

static fraction_store store_in_bundle(const tree_set *self, const tree_plan *tree, unsigned layer) {
    return (fraction_store){layer ? (element *)(self->memory[ON_DEVICE] + tree->layers[layer].bundled_at)
                                  : (element *)(self->results.words + tree->top_at),
                            power_of_two(layer)};
}

fraction_store trees_store(const tree_set *self, size_t tree, unsigned layer) {
    return store_of(self, &self->plan->trees[tree], layer, ON_DEVICE);
}

leaf_store trees_leaf_store(const tree_set *self, size_t tree, size_t offset) {
    const tree_plan *plan = &self->plan->trees[tree];
    char *numerators = self->memory[ON_DEVICE] + offset;
    return (leaf_store){numerators, (element *)(numerators + gkr_layout_numerator_bytes(self->plan, plan)),
                        plan->leaves.rows, !plan->has_base_leaves};
}

fraction_columns trees_leaves_in(const tree_set *self, size_t tree, leaf_store store) {
    const field_ops *field = self->plan->forest->field;
    return (fraction_columns){source_dense_run(field, store.numerators, store.has_ext_numerators, store.rows),
                              source_dense_run(field, store.denominators, true, store.rows),
                              self->plan->trees[tree].columns};
}

fraction_columns trees_layer(const tree_set *self, size_t tree, unsigned layer, location where) {
    const tree_plan *plan = &self->plan->trees[tree];
    if (where == ON_HOST || layer < plan->depth)
        return stored_fractions(store_of(self, plan, layer, where), where == ON_DEVICE ? plan->columns : 1);
    return self->leaves
               ? self->leaves[tree]
               : trees_leaves_in(self, tree, trees_leaf_store(self, tree, plan->layers[layer].at[ON_DEVICE]));
}

static merge_job merge_from(const tree_set *self, size_t tree, unsigned layer, unsigned layers,
                            location where, uint64_t *flag) {
    const tree_plan *plan = &self->plan->trees[tree];
    merge_job job = {trees_layer(self, tree, layer, where),
                     shard_subcubes(tree_nodes(plan, layer, where), layers), .saw_bad_word = flag};
    for (unsigned i = 0; i < layers; i++)
        job.to[i] = store_of(self, plan, layer - 1 - i, where);
    return job;
}

static void merge(const tree_set *self, location where, size_t count) {
    backend *runner = context_backend(self->context, where);
    if (count > 0)
        backend_kernels(runner, self->plan->forest->field)->merge_fractions(runner, self->merges, count);
}

/* Launch after launch, for all trees at once. */
static void merge_on_device(const tree_set *self) {
    for (unsigned done = 0, count = 1; count > 0; done += MAX_MERGED_LAYERS) {
        count = 0;
        for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
            const tree_plan *tree = &self->plan->trees[i];
            if (tree->given <= tree->top + done || tree->leaves.rows == 0)
                continue;
            unsigned layer = tree->given - done;
            merge_job *job = &self->merges[count++];
            *job = merge_from(self, i, layer, min_u32(layer - tree->top, MAX_MERGED_LAYERS), ON_DEVICE,
                              self->results.words + i);
            job->to[0].first = layer - 1 > tree->kept ? NULL : job->to[0].first;
        }
        merge(self, ON_DEVICE, count);
    }
}

void trees_rebuild(const tree_set *self, unsigned layer) {
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_TREES);
    size_t count = 0;
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        if (layer > tree->kept && layer + 1 == tree->depth && tree->leaves.rows > 0)
            self->merges[count++] = merge_from(self, i, tree->depth, 1, ON_DEVICE, self->results.words);
    }
    merge(self, ON_DEVICE, count);
}

static void merge_in_bundle(const tree_set *self) {
    for (unsigned done = 0; done < self->plan->bundled; done += MAX_MERGED_LAYERS) {
        size_t count = 0;
        FOR_EACH_TREE(tree, self->plan) {
            if (tree->top <= done)
                continue;
            unsigned layer = tree->top - done, layers = min_u32(layer, MAX_MERGED_LAYERS);
            merge_job *job = &self->merges[count++];
            *job = (merge_job){
                stored_fractions(store_in_bundle(self, tree, layer), 1),
                {power_of_two(layer), power_of_two(layer - layers), power_of_two(layers), 1, layers},
                .saw_bad_word = self->results.words};
            for (unsigned i = 0; i < layers; i++)
                job->to[i] = store_in_bundle(self, tree, layer - 1 - i);
        }
        merge(self, ON_DEVICE, count);
    }
}

/* The row after `row` when bits count from the top. */
static uint64_t next_reversed(uint64_t row, unsigned variables) {
    uint64_t bit = power_of_two(variables) / 2;
    for (; row & bit; bit /= 2)
        row ^= bit;
    return row | bit;
}

void trees_take_nodes(const field_ops *field, element *to, const element *gathered, shard nodes,
                      uint32_t columns, unsigned child_bits) {
    uint64_t padded_rows = power_of_two(nodes.variables), children = power_of_two(child_bits);
    uint64_t sent_rows = nodes.height << child_bits;
    element *numerator = to, *denominator = to + (columns * padded_rows << child_bits);
    for (uint32_t index = 0; index < columns; index++, gathered += FRACTION_VALUES * sent_rows) {
        for (uint64_t place = 0, row = 0; place < padded_rows; place++) {
            for (uint64_t node = row * children; node < (row + 1) * children; node++) {
                *numerator++ = node < sent_rows ? gathered[node] : element_zero();
                *denominator++ = node < sent_rows ? gathered[sent_rows + node] : field->one;
            }
            row = nodes.order == CUBESUM_LOW ? row + 1 : next_reversed(row, nodes.variables);
        }
    }
}

/* To the bundle, or to the results. */
static void send_tops(const tree_set *self) {
    backend *main = self->context->main;
    layer_pass pass = {
        .jobs = self->jobs, .point = &self->plan->forest->field->one, .joins_bundle = self->plan->bundle};
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        shard top = tree_nodes(tree, tree->top, ON_DEVICE);
        subcube_split rows = shard_subcubes(top, 0);
        fraction_store to = {(element *)(self->results.words + tree->top_at), top.height};
        self->jobs[pass.job_count] =
            (layer_job){trees_layer(self, i, tree->top, ON_DEVICE),
                        rows,
                        rows,
                        rows,
                        pass.joins_bundle ? store_in_bundle(self, tree, tree->top) : to,
                        top.map,
                        .rest_variables = top.variables,
                        .is_high = top.order == CUBESUM_HIGH,
                        .saw_bad_word = self->results.words + i};
        pass.job_count += top.rows > 0;
    }
    backend_kernels(main, self->plan->forest->field)->run_layer_pass(main, &pass);
}

/* Gives the root. */
static const element *merge_on_host(const tree_set *self, size_t index) {
    const tree_plan *tree = &self->plan->trees[index];
    uint64_t flag;
    trees_take_nodes(self->plan->forest->field, store_of(self, tree, tree->top, ON_HOST).first,
                     (const element *)(self->results.totals + tree->top_at),
                     tree_nodes(tree, tree->top, ON_DEVICE), tree->columns, 0);
    for (unsigned layer = tree->top; layer > 0; layer--) {
        *self->merges = merge_from(self, index, layer, 1, ON_HOST, &flag);
        merge(self, ON_HOST, 1);
    }
    return store_of(self, tree, 0, ON_HOST).first;
}

static uint64_t fingerprint_of(const forest *shapes) {
    uint64_t print = fingerprint_number(shapes->field->id, shapes->config.order);
    for (const tree_shape *tree = shapes->trees; tree < shapes->trees + shapes->tree_count; tree++)
        print = fingerprint_number(fingerprint_number(print, tree->given.height), tree->given.columns);
    return print;
}

cubesum_status trees_build(tree_set *self, cubesum_context *context, cubesum_status status,
                           cubesum_error *error) {
    CUBESUM_TRY(comm_agree(context->comm, status,
                           status == CUBESUM_OK ? fingerprint_of(self->plan->forest) : 0, error));
    activity_span span = activity_begin(context, ACTIVITY_TREES);
    merge_on_device(self);
    send_tops(self);
    merge_in_bundle(self);
    status =
        context_collect(context, self->results.totals, self->results.words, self->plan->top_words, error);
    activity_end(&span);
    for (size_t i = 0; status == CUBESUM_OK && i < self->plan->forest->tree_count; i++) {
        if (self->results.totals[i])
            return error_bad_word("tree", i, error);
        const void *sent = self->results.totals + self->plan->trees[i].top_at;
        memcpy(self->roots + FRACTION_VALUES * i, self->plan->bundle ? sent : merge_on_host(self, i),
               FRACTION_VALUES * sizeof(element));
    }
    return status;
}
