#include "trees.h"

#include "engine/base/fingerprint.h"

cubesum_status trees_open(tree_set *self, cubesum_context *context, arena *memory, const gkr_plan *plan,
                          const fraction_columns *leaves, cubesum_error *error) {
    *self = (tree_set){context, plan, .leaves = leaves};
    CUBESUM_TRY(workspace_take(context, memory, &self->memory[ON_DEVICE], plan->bytes[ON_DEVICE], error));
    self->memory[ON_HOST] = arena_take(memory, plan->bytes[ON_HOST], 1);
    self->results = (result_buffer){(uint64_t *)(self->memory[ON_DEVICE] + plan->results_at),
                                    ARENA_ARRAY(memory, uint64_t, plan->result_words)};
    self->merges = ARENA_ARRAY(memory, merge_job, plan->forest->tree_count);
    ARENA_TRY(self->jobs, memory, plan->forest->tree_count, error);
    context->main->ops->clear(context->main, self->results.words, plan->result_words * sizeof(uint64_t));
    return backend_status(context->main, error);
}

static fraction_store store_of(const tree_set *self, const tree_plan *tree, unsigned layer, location where) {
    return (fraction_store){(element *)(self->memory[where] + tree->layers[layer].at[where]),
                            tree_nodes(tree, layer, where).rows};
}

fraction_columns trees_layer(const tree_set *self, size_t tree, unsigned layer, location where) {
    const tree_plan *plan = &self->plan->trees[tree];
    if (where == ON_DEVICE && layer == plan->depth)
        return self->leaves[tree];
    return stored_fractions(store_of(self, plan, layer, where), where == ON_DEVICE ? plan->columns : 1);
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

/* Launch after launch, for all trees at once. Two layers that share their place are never made in one. */
static void merge_on_device(const tree_set *self) {
    for (unsigned launch = 0, count = 1; count > 0; launch++) {
        count = 0;
        for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
            const tree_plan *tree = &self->plan->trees[i];
            unsigned first = tree->rebuilds ? 2 : MAX_MERGED_LAYERS, all = tree->depth - tree->top;
            unsigned done = launch ? first + (launch - 1) * MAX_MERGED_LAYERS : 0;
            if (done < all && tree->leaves.rows > 0)
                self->merges[count++] = merge_from(self, i, tree->depth - done,
                                                   min_u32(all - done, launch ? MAX_MERGED_LAYERS : first),
                                                   ON_DEVICE, self->results.words + i);
        }
        merge(self, ON_DEVICE, count);
    }
}

void trees_rebuild(const tree_set *self, unsigned parents) {
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_TREES);
    size_t count = 0;
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        if (tree->rebuilds && parents + 2 == tree->depth && tree->leaves.rows > 0)
            self->merges[count++] = merge_from(self, i, tree->depth, 1, ON_DEVICE, self->results.words);
    }
    merge(self, ON_DEVICE, count);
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

static void send_tops(const tree_set *self) {
    backend *main = self->context->main;
    layer_pass pass = {.jobs = self->jobs, .point = &self->plan->forest->field->one};
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        shard top = tree_nodes(tree, tree->top, ON_DEVICE);
        subcube_split rows = shard_subcubes(top, 0);
        fraction_store to = {(element *)(self->results.words + tree->top_at), top.height};
        self->jobs[pass.job_count] =
            (layer_job){trees_layer(self, i, tree->top, ON_DEVICE), rows, rows, rows, to, top.map,
                        .saw_bad_word = self->results.words + i};
        pass.job_count += top.rows > 0;
    }
    backend_kernels(main, self->plan->forest->field)->run_layer_pass(main, &pass);
}

static void merge_on_host(const tree_set *self, size_t index) {
    const tree_plan *tree = &self->plan->trees[index];
    uint64_t flag;
    trees_take_nodes(self->plan->forest->field, store_of(self, tree, tree->top, ON_HOST).first,
                     (const element *)(self->results.totals + tree->top_at),
                     tree_nodes(tree, tree->top, ON_DEVICE), tree->columns, 0);
    for (unsigned layer = tree->top; layer > 0; layer--) {
        *self->merges = merge_from(self, index, layer, 1, ON_HOST, &flag);
        merge(self, ON_HOST, 1);
    }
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
    status =
        context_collect(context, self->results.totals, self->results.words, self->plan->top_words, error);
    activity_end(&span);
    for (size_t i = 0; status == CUBESUM_OK && i < self->plan->forest->tree_count; i++) {
        if (self->results.totals[i])
            return error_bad_word("tree", i, error);
        merge_on_host(self, i);
    }
    return status;
}
