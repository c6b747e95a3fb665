#include "pile.h"

#include "engine/runtime/gather.h"

static fraction_store nodes_at(const tree_set *trees, size_t offset, uint64_t count) {
    return (fraction_store){(element *)(trees->memory[ON_DEVICE] + offset), count};
}

fraction_store pile_start(const tree_set *trees, unsigned layer, size_t number) {
    return nodes_at(trees, trees->plan->piles[layer].starts_at[number],
                    pile_start_nodes(trees->plan, layer, number));
}

/* Each rank gives zero for the nodes of the others. */
pile_join pile_join_begin(const tree_set *trees, fraction_store nodes, shard rows) {
    backend *main = trees->context->main;
    if (trees->context->comm->ranks > 1)
        main->ops->clear(main, nodes.first, nodes.rows * NODE_BYTES);
    return (pile_join){trees, nodes, rows.map.first, {.jobs = trees->jobs}};
}

void pile_join_add(pile_join *self, parent_rows from, unsigned fold_bits, uint64_t first_column) {
    shard folded = shard_folded(from.rows, fold_bits);
    layer_job *job = &self->trees->jobs[self->pass.job_count++];
    *job = layer_job_make(from, fold_bits, 0, NULL, trees_unread_flag(self->trees));
    job->to = self->nodes;
    job->column_parents = power_of_two(folded.variables);
    job->place.first = first_column * job->column_parents + folded.map.first - self->first_row;
}

cubesum_status pile_join_end(const pile_join *self, cubesum_error *error) {
    return context_sum_in_place(self->trees->context, (uint64_t *)self->nodes.first,
                                self->nodes.rows * NODE_WORDS, error);
}

/* The pile of the layer below, as this one has it. */
static shard merged_rows(const gkr_plan *plan, unsigned layer) {
    return pile_rows(plan, pile_apart_below(plan, layer), plan->forest->depth - layer);
}

static fraction_store merged_nodes(const tree_set *trees, unsigned layer) {
    const gkr_plan *plan = trees->plan;
    return pile_grows_in(plan, layer)
               ? nodes_at(trees, plan->piles[layer].merged_at, merged_rows(plan, layer).rows)
               : pile_start(trees, layer, 0);
}

static cubesum_status join_tops(const tree_set *trees, unsigned layer, cubesum_error *error) {
    const gkr_plan *plan = trees->plan;
    pile_join join = pile_join_begin(trees, pile_start(trees, layer, 0), pile_of_layer(plan, layer));
    for (size_t i = plan->piles[layer].apart; i < pile_apart_below(plan, layer); i++)
        if (plan->trees[i].leaves.rows > 0)
            pile_join_add(&join, trees_nodes_to_copy(trees, i, layer, HELD_SPLIT), 0,
                          plan->trees[i].first_column);
    shard below = merged_rows(plan, layer);
    if (below.rows > 0 && trees->context->comm->rank == 0)
        pile_join_add(&join, parents_without_children(stored_fractions(merged_nodes(trees, layer), 1), below),
                      0, 0);
    layer_jobs_copy(trees->context->main, plan->forest->field, join.pass);
    return pile_join_end(&join, error);
}

/* Up to the next layer in which trees join, as far as one launch goes. Gives the layer that it reaches. */
static unsigned merge_pile(const tree_set *trees, unsigned layer) {
    const gkr_plan *plan = trees->plan;
    unsigned layers = 1;
    while (layers < min_u32(layer, MAX_MERGED_LAYERS) && !pile_grows_in(plan, layer - layers))
        layers++;
    shard rows = pile_of_layer(plan, layer);
    merge_job job = layer_job_merge(stored_fractions(pile_start(trees, layer, 0), 1), rows, layers,
                                    trees_unread_flag(trees));
    for (unsigned i = 0; i < layers; i++)
        job.to[i] = merged_nodes(trees, layer - 1 - i);
    backend *main = trees->context->main;
    if (rows.rows > 0)
        backend_kernels(main, plan->forest->field)->merge_fractions(main, &job, 1);
    return layer - layers;
}

cubesum_status pile_build(const tree_set *trees, cubesum_error *error) {
    SCOPED(activity_end) activity_span span = activity_begin(trees->context, ACTIVITY_TREES);
    const gkr_plan *plan = trees->plan;
    trees_merge_layers(trees, HELD_SPLIT);
    for (unsigned layer = plan->forest->depth; layer > 0; layer = merge_pile(trees, layer))
        if (pile_grows_in(plan, layer))
            CUBESUM_TRY(join_tops(trees, layer, error));
    CUBESUM_TRY(
        context_collect(trees->context, trees->results.totals, trees->results.words, plan->tops_end, error));
    backend_download(trees->context->main, trees->roots, pile_start(trees, 0, 0).first, NODE_BYTES);
    return CUBESUM_OK;
}
