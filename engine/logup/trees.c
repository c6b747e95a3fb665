#include "trees.h"

#include "engine/trace/source.h"
#include "gkr_layout.h"

cubesum_status trees_open(tree_set *self, cubesum_context *context, arena *memory, const gkr_plan *plan,
                          const fraction_columns *leaves, cubesum_error *error) {
    *self = (tree_set){context, plan, .leaves = leaves};
    CUBESUM_TRY(workspace_take(context, memory, &self->memory[ON_DEVICE], plan->bytes[ON_DEVICE], error));
    self->memory[ON_HOST] = arena_take(memory, plan->bytes[ON_HOST], 1);
    self->results = (result_buffer){(uint64_t *)(self->memory[ON_DEVICE] + plan->results_at),
                                    ARENA_ARRAY(memory, uint64_t, plan->taken_words)};
    self->staging = arena_take_unset(memory, context->comm->sum_on_device ? 0 : plan->most_gathered_words,
                                     sizeof(uint64_t));
    self->merges = ARENA_ARRAY(memory, merge_job, plan->forest->tree_count);
    self->roots = ARENA_ARRAY(memory, element, FRACTION_VALUES * plan->forest->tree_count);
    ARENA_TRY(self->jobs, memory, plan->forest->tree_count + 1, error);
    context->main->ops->clear(context->main, self->results.words, plan->result_words * sizeof(uint64_t));
    return backend_status(context->main, error);
}

fraction_store trees_store(const tree_set *self, size_t tree, unsigned layer, holding how) {
    const tree_plan *plan = &self->plan->trees[tree];
    return (fraction_store){(element *)(self->memory[location_of(how)] + plan->layers[layer].at[how]),
                            tree_nodes(plan, layer, how).rows};
}

leaf_store trees_leaves_at(const tree_set *self, size_t tree, void *place, uint64_t rows) {
    const tree_plan *plan = &self->plan->trees[tree];
    return (leaf_store){place,
                        (element *)((char *)place + gkr_layout_numerator_bytes(self->plan, plan, rows)), rows,
                        !plan->has_base_leaves};
}

leaf_store trees_leaf_store(const tree_set *self, size_t tree) {
    fraction_store place = trees_store(self, tree, self->plan->trees[tree].depth, HELD_SPLIT);
    return trees_leaves_at(self, tree, place.first, place.rows);
}

fraction_columns trees_leaves_in(const tree_set *self, size_t tree, leaf_store store) {
    const field_ops *field = self->plan->forest->field;
    return (fraction_columns){source_dense_run(field, store.numerators, store.has_ext_numerators, store.rows),
                              source_dense_run(field, store.denominators, true, store.rows),
                              self->plan->trees[tree].columns};
}

fraction_columns trees_layer(const tree_set *self, size_t tree, unsigned layer, holding how) {
    const tree_plan *plan = &self->plan->trees[tree];
    if (how != HELD_SPLIT || layer < plan->depth)
        return stored_fractions(trees_store(self, tree, layer, how), tree_columns(plan, how));
    return self->leaves ? self->leaves[tree] : trees_leaves_in(self, tree, trees_leaf_store(self, tree));
}

/* Only split rows can have a bad word of the caller's. */
static uint64_t *flag_of(const tree_set *self, size_t tree, holding how) {
    if (how == HELD_SPLIT)
        return self->results.words + tree;
    return how == HELD_ON_HOST ? self->results.totals + tree : trees_unread_flag(self);
}

static merge_job merge_from(const tree_set *self, size_t tree, unsigned layer, unsigned layers, holding how) {
    merge_job job =
        layer_job_merge(trees_layer(self, tree, layer, how), tree_nodes(&self->plan->trees[tree], layer, how),
                        layers, flag_of(self, tree, how));
    for (unsigned i = 0; i < layers; i++)
        job.to[i] = trees_store(self, tree, layer - 1 - i, how);
    return job;
}

static void merge(const tree_set *self, location where, size_t count) {
    backend *runner = context_backend(self->context, where);
    if (count > 0)
        backend_kernels(runner, self->plan->forest->field)->merge_fractions(runner, self->merges, count);
}

void trees_merge_layers(const tree_set *self, holding how) {
    for (unsigned done = 0, count = 1; count > 0; done += MAX_MERGED_LAYERS) {
        count = 0;
        for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
            const tree_plan *tree = &self->plan->trees[i];
            const unsigned deepest[HOLDINGS] = {tree->given, tree->top, tree->joined, tree->top},
                           highest[HOLDINGS] = {tree->top, tree->joined, 0, 0};
            if (deepest[how] <= highest[how] + done || (how == HELD_SPLIT && tree->leaves.rows == 0))
                continue;
            unsigned layer = deepest[how] - done;
            merge_job *job = &self->merges[count++];
            *job = merge_from(self, i, layer, min_u32(layer - highest[how], MAX_MERGED_LAYERS), how);
            job->to[0].first = layer - 1 > tree->kept ? NULL : job->to[0].first;
        }
        merge(self, location_of(how), count);
    }
}

void trees_rebuild(const tree_set *self, unsigned layer) {
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_TREES);
    size_t count = 0;
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        if (layer > tree->kept && layer + 1 == tree->depth && tree->leaves.rows > 0)
            self->merges[count++] = merge_from(self, i, tree->depth, 1, HELD_SPLIT);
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

parent_rows trees_nodes_to_copy(const tree_set *self, size_t tree, unsigned layer, holding how) {
    return parents_without_children(trees_layer(self, tree, layer, how),
                                    tree_nodes(&self->plan->trees[tree], layer, how));
}

/* To their places in the results. */
static void send_tops(const tree_set *self) {
    layer_pass pass = {.jobs = self->jobs};
    for (size_t i = 0; i < self->plan->forest->tree_count; i++) {
        const tree_plan *tree = &self->plan->trees[i];
        if (tree->leaves.rows > 0)
            self->jobs[pass.job_count++] = layer_job_gather(
                trees_nodes_to_copy(self, i, tree->top, HELD_SPLIT), 0,
                (element *)(self->results.words + tree->top_at), flag_of(self, i, HELD_SPLIT));
    }
    layer_jobs_copy(self->context->main, self->plan->forest->field, pass);
}

static void join_tops(const tree_set *self, holding how) {
    size_t count = self->plan->forest->tree_count;
    for (size_t i = 0; i < count; i++) {
        unsigned layer = self->plan->trees[i].joined;
        self->jobs[i] =
            layer_job_make(trees_nodes_to_copy(self, i, layer, how), 0, 0, NULL, flag_of(self, i, how));
        self->jobs[i].to = trees_store(self, i, layer, HELD_BUNDLED);
    }
    layer_jobs_copy(self->context->main, self->plan->forest->field,
                    (layer_pass){.jobs = self->jobs, .job_count = count, .joins_bundle = true});
}

static cubesum_status end_in_bundle(const tree_set *self, cubesum_error *error) {
    const gkr_plan *plan = self->plan;
    if (plan->gathers_on_device) {
        send_tops(self);
        CUBESUM_TRY(context_collect_keeping(self->context, self->staging, self->results.words, 0,
                                            plan->tops_end, error));
        trees_merge_layers(self, HELD_WHOLE);
    }
    join_tops(self, plan->gathers_on_device ? HELD_WHOLE : HELD_SPLIT);
    trees_merge_layers(self, HELD_BUNDLED);
    CUBESUM_TRY(
        context_take(self->context, self->results.totals, self->results.words, plan->roots_end, error));
    memcpy(self->roots, self->results.totals + plan->roots_at,
           (plan->roots_end - plan->roots_at) * sizeof(uint64_t));
    return CUBESUM_OK;
}

static cubesum_status end_on_hosts(const tree_set *self, cubesum_error *error) {
    const gkr_plan *plan = self->plan;
    send_tops(self);
    CUBESUM_TRY(
        context_collect(self->context, self->results.totals, self->results.words, plan->tops_end, error));
    if (trees_first_flagged(self) < plan->forest->tree_count)
        return CUBESUM_OK;
    for (size_t i = 0; i < plan->forest->tree_count; i++) {
        const tree_plan *tree = &plan->trees[i];
        trees_take_nodes(plan->forest->field, trees_store(self, i, tree->top, HELD_ON_HOST).first,
                         (const element *)(self->results.totals + tree->top_at),
                         tree_nodes(tree, tree->top, HELD_SPLIT), tree->columns, 0);
    }
    trees_merge_layers(self, HELD_ON_HOST);
    for (size_t i = 0; i < plan->forest->tree_count; i++)
        memcpy(self->roots + FRACTION_VALUES * i, trees_store(self, i, 0, HELD_ON_HOST).first,
               FRACTION_VALUES * sizeof(element));
    return CUBESUM_OK;
}

cubesum_status trees_build(const tree_set *self, cubesum_error *error) {
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_TREES);
    trees_merge_layers(self, HELD_SPLIT);
    return self->plan->bundle ? end_in_bundle(self, error) : end_on_hosts(self, error);
}

size_t trees_first_flagged(const tree_set *self) {
    size_t tree = 0;
    while (tree < self->plan->forest->tree_count && !self->results.totals[tree])
        tree++;
    return tree;
}
