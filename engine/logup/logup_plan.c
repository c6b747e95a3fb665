#include "logup_plan.h"

#include "counts.h"
#include "engine/verifier/lookups.h"
#include "gkr_layout.h"
#include "gkr_planning.h"

enum { LEAST_TREE_BYTES = 256 };

static size_t bytes_beside_reading(const logup_plan *self) {
    return add_bytes(self->gkr.bytes[ON_DEVICE], counts_bytes(self->leaves.instance->system));
}

/* Gives all that the job then takes. */
static size_t fit_reading(logup_plan *self, const machine *rank, size_t window_bytes) {
    leaves_plan_fit(&self->leaves, machine_holding(*rank, bytes_beside_reading(self)), window_bytes);
    return add_bytes(bytes_beside_reading(self), self->leaves.reading.bytes);
}

static size_t fit_with_trees_in(logup_plan *self, const machine *rank, size_t tree_bytes) {
    gkr_layout_make(&self->gkr, rank, tree_bytes);
    return fit_reading(self, rank, 0);
}

/* Where memory is not short, only a stack makes chunks of nodes. By measurement on an H200, their launches
 * are long enough at half the size of a table's chunk. */
static size_t window_bytes(const logup_plan *self, const machine *rank) {
    if (!self->gkr.piles)
        return 0;
    return rank->tuning.chunk_bytes ? rank->tuning.chunk_bytes : machine_chunk_bytes(rank) / 2;
}

/* The trees' budget is halved until the job keeps to its aim, with a quarter of that left for chunks. Failing
 * that, it is the largest with which the job keeps to the limit, or else the one with which it needs least:
 * smaller trees need larger chunks. The budgets do not depend on the limit, so that least will do as one. */
static void fit_in_memory(logup_plan *self, const machine *rank) {
    budget allowed = machine_budget(rank);
    unsigned forced_halvings = rank->tuning.drops_layers ? rank->tuning.streamed_folds : 0;
    size_t first = self->gkr.bytes[ON_DEVICE] >> (forced_halvings ? forced_halvings : 1);
    size_t chosen = SIZE_MAX, bytes = fit_reading(self, rank, window_bytes(self, rank)),
           least = max_u64(bytes, allowed.most);
    if (bytes <= allowed.aim && !forced_halvings)
        return;
    for (size_t tree_bytes = first; tree_bytes >= LEAST_TREE_BYTES; tree_bytes /= 2) {
        bytes = fit_with_trees_in(self, rank, tree_bytes);
        if (bytes <= allowed.aim && self->gkr.bytes[ON_DEVICE] <= allowed.aim - allowed.aim / 4)
            return;
        if (max_u64(bytes, allowed.most) < least) {
            least = max_u64(bytes, allowed.most);
            chosen = tree_bytes;
        }
    }
    fit_with_trees_in(self, rank, chosen);
}

cubesum_status logup_plan_make(logup_plan *self, planner *total, const instance *claimed, const trace *traces,
                               cubesum_error *error) {
    size_t count = claimed->forest.tree_count;
    self->gkr.forest = &claimed->forest;
    self->gkr.makes_leaves = true;
    ARENA_TRY(self->gkr.trees, total->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        const instance_table *table = lookups_table(claimed, i);
        self->gkr.trees[i] =
            (tree_plan){traces[table - claimed->tables].shard, .has_base_leaves = !table->has_ext_counts};
    }
    CUBESUM_TRY(gkr_plan_make(&self->gkr, total, error));
    CUBESUM_TRY(leaves_plan_start(&self->leaves, total, claimed, traces, &self->gkr, error));
    fit_in_memory(self, &total->machine);
    self->gkr.cells += leaves_plan_later_cells(&self->leaves);
    planner_add_memory(total, add_bytes(bytes_beside_reading(self), self->leaves.reading.bytes));
    leaves_plan_add_cost(total, &self->leaves);
    gkr_plan_add_cost(total, &self->gkr);
    return CUBESUM_OK;
}
