#include "logup.h"

#include "engine/base/fingerprint.h"
#include "engine/runtime/grind.h"
#include "gkr.h"
#include "gkr_layout.h"
#include "gkr_planning.h"

enum { LEAST_TREE_BYTES = 256 };

static size_t bytes_beside_reading(const logup_plan *self) {
    return add_bytes(self->gkr.bytes[ON_DEVICE], counts_bytes(self->leaves.instance->system));
}

/* Gives all that the job then takes. */
static size_t fit_reading(logup_plan *self, const machine *rank) {
    leaves_plan_fit(&self->leaves, machine_holding(*rank, bytes_beside_reading(self)));
    return add_bytes(bytes_beside_reading(self), self->leaves.reading.bytes);
}

static size_t fit_with_trees_in(logup_plan *self, const machine *rank, size_t tree_bytes) {
    gkr_layout_make(&self->gkr, rank, tree_bytes);
    return fit_reading(self, rank);
}

/* The trees' budget is halved until the job keeps to its aim, with a quarter of that left for chunks. Failing
 * that, it is the largest with which the job keeps to the limit, or else the one with which it needs least:
 * smaller trees need larger chunks. The budgets do not depend on the limit, so that least will do as one. */
static void fit_in_memory(logup_plan *self, const machine *rank) {
    budget allowed = machine_budget(rank);
    unsigned forced_halvings = rank->tuning.drops_layers ? rank->tuning.streamed_folds : 0;
    size_t first = self->gkr.bytes[ON_DEVICE] >> (forced_halvings ? forced_halvings : 1);
    size_t chosen = SIZE_MAX, bytes = fit_reading(self, rank), least = max_u64(bytes, allowed.most);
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
    self->gkr =
        (gkr_plan){&claimed->forest, .makes_leaves = true, .rider_words = counts_words(claimed->system)};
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

typedef struct logup_prover {
    cubesum_context *context;
    const logup_plan *plan;
    channel *channel;
    leaf_maker leaves;
    count_check counts;
    tree_set trees;
    gkr_channel gkr_channel;
    gkr_prover gkr;
} logup_prover;

/* Every rank finds the same nonce, in less time than a collective would save. */
static cubesum_status draw_weights(logup_prover *self, uint64_t *nonce, cubesum_error *error) {
    activity_span span = activity_begin(self->context, ACTIVITY_GRINDING);
    cubesum_status status =
        grind_on(self->context->main, &self->channel->transcript, nonce,
                 self->channel->instance->system->lookup_pow_bits, self->leaves.rows.results.words, error);
    activity_end(&span);
    CUBESUM_TRY(status);
    CUBESUM_TRY(lookups_draw_weights(self->channel, &self->leaves.drawn, error));
    leaves_take_weights(&self->leaves);
    return CUBESUM_OK;
}

static cubesum_status open_parts(logup_prover *self, arena *memory, owned_proof *proof,
                                 cubesum_error *error) {
    const logup_plan *plan = self->plan;
    self->leaves = (leaf_maker){&plan->leaves, .trees = &self->trees};
    CUBESUM_TRY(trees_open(&self->trees, self->context, memory, &plan->gkr, NULL, error));
    CUBESUM_TRY(leaves_open(&self->leaves, memory, error));
    CUBESUM_TRY(counts_open(&self->counts, self->context, memory, self->channel->instance, NULL,
                            trees_riders(&self->trees), error));
    CUBESUM_TRY(gkr_channel_open(&self->gkr_channel, memory, plan->gkr.forest, &self->channel->transcript,
                                 proof->gkr, error));
    CUBESUM_TRY(gkr_open(&self->gkr, memory, &self->trees, &self->leaves, &self->gkr_channel, error));
    return draw_weights(self, &proof->view.witness, error);
}

static cubesum_status make_leaves(logup_prover *self, cubesum_status status, cubesum_error *error) {
    const cubesum_transcript *transcript = &self->channel->transcript;
    uint64_t drawn = fingerprint_bytes(0, transcript->state, sizeof transcript->state);
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_LEAVES);
    CUBESUM_TRY(reading_start(&self->leaves.rows, self->context, status, drawn, error));
    context_begin_work(self->context, "computing rows", reading_plan_cells(&self->plan->leaves.reading));
    leaves_make_first(&self->leaves, &self->counts);
    return CUBESUM_OK;
}

static cubesum_status build_trees(logup_prover *self, cubesum_error *error) {
    CUBESUM_TRY(trees_build(&self->trees, error));
    size_t flagged = trees_first_flagged(&self->trees);
    return flagged < self->plan->gkr.forest->tree_count
               ? reading_flagged_error(&self->leaves.rows, flagged, error)
               : CUBESUM_OK;
}

static bool do_roots_cancel(const tree_set *trees) {
    const forest *shapes = trees->plan->forest;
    element total[FRACTION_VALUES] = {element_zero(), shapes->field->one};
    for (size_t i = 0; i < shapes->tree_count; i++)
        gkr_add_fraction(shapes->field, total, trees_root(trees, i));
    return element_equal(total[0], element_zero());
}

/* A table that can no longer be read shows first as a layer that is wrong, on all ranks alike. */
static cubesum_status prove_layers(logup_prover *self, cubesum_error *error) {
    cubesum_status status = gkr_prove(&self->gkr, error);
    if (status != CUBESUM_OK && !self->context->comm->is_broken)
        CUBESUM_TRY(reading_check_flags(&self->leaves.rows, error));
    return status;
}

cubesum_status logup_prove(cubesum_context *context, const logup_plan *plan, channel *to, owned_proof *proof,
                           cubesum_error *error) {
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_GKR);
    logup_prover self = {context, plan, .channel = to};
    CUBESUM_TRY(make_leaves(&self, open_parts(&self, &memory, proof, error), error));
    CUBESUM_TRY(build_trees(&self, error));
    /* A bus that is false says more than one that could be. */
    cubesum_status status = counts_judge_leaves(&self.counts, &self.leaves.rows, error);
    if ((status == CUBESUM_OK || status == CUBESUM_INVALID) && !do_roots_cancel(&self.trees))
        return error_shared(REJECTED(error, "a bus is not balanced"), error);
    CUBESUM_TRY(status);
    CUBESUM_TRY(prove_layers(&self, error));
    return lookups_draw_claims(to, &self.leaves.drawn, self.gkr_channel.claims, error);
}
