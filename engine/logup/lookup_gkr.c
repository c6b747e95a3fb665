#include "lookup_gkr.h"

#include "engine/base/fingerprint.h"
#include "pile.h"

cubesum_status lookup_gkr_open(lookup_gkr *self, arena *memory, const forest *trees,
                               cubesum_transcript *transcript, cubesum_value *proof, cubesum_error *error) {
    self->leaves = (leaf_maker){&self->plan->leaves, .trees = &self->trees};
    CUBESUM_TRY(trees_open(&self->trees, self->context, memory, &self->plan->gkr, NULL, error));
    CUBESUM_TRY(leaves_open(&self->leaves, memory, error));
    CUBESUM_TRY(gkr_channel_open(&self->channel, memory, trees, transcript, proof, error));
    return gkr_open(&self->prover, memory, &self->trees, &self->leaves, &self->channel, error);
}

static cubesum_status make_leaves(lookup_gkr *self, cubesum_status status, const count_check *counts,
                                  cubesum_error *error) {
    const tuple_weights *drawn = &self->leaves.drawn;
    uint64_t print = 0;
    if (status == CUBESUM_OK) {
        leaves_take_weights(&self->leaves);
        print = fingerprint_bytes(0, drawn->powers,
                                  lookups_most_powers(self->plan->leaves.instance) * sizeof(element));
    }
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_LEAVES);
    CUBESUM_TRY(reading_start(&self->leaves.rows, self->context, status, print, error));
    context_begin_work(self->context, "computing rows", reading_plan_cells(&self->plan->leaves.reading));
    leaves_make_first(&self->leaves, counts);
    return CUBESUM_OK;
}

cubesum_status lookup_gkr_build(lookup_gkr *self, cubesum_status status, const count_check *counts,
                                cubesum_error *error) {
    const gkr_plan *plan = &self->plan->gkr;
    CUBESUM_TRY(make_leaves(self, status, counts, error));
    CUBESUM_TRY((plan->piles ? pile_build : trees_build)(&self->trees, error));
    size_t flagged = trees_first_flagged(&self->trees);
    return flagged < plan->forest->tree_count ? reading_flagged_error(&self->leaves.rows, flagged, error)
                                              : CUBESUM_OK;
}

cubesum_status lookup_gkr_check_roots(const lookup_gkr *self, cubesum_error *error) {
    const forest *shapes = self->channel.forest;
    element total[FRACTION_VALUES] = {element_zero(), shapes->field->one};
    for (size_t i = 0; i < shapes->tree_count; i++)
        gkr_add_fraction(shapes->field, total, trees_root(&self->trees, i));
    return element_equal(total[0], element_zero())
               ? CUBESUM_OK
               : error_shared(REJECTED(error, "a bus is not balanced"), error);
}

/* A table that can no longer be read shows first as a layer that is wrong, on all ranks alike. */
cubesum_status lookup_gkr_prove(lookup_gkr *self, cubesum_error *error) {
    cubesum_status status = gkr_prove(&self->prover, error);
    if (status != CUBESUM_OK && !self->context->comm->is_broken)
        CUBESUM_TRY(reading_check_flags(&self->leaves.rows, error));
    return status;
}
