#include "logup.h"

#include "engine/runtime/grind.h"
#include "lookup_gkr.h"

cubesum_status logup_plan_forest(logup_plan *self, planner *total, const instance *claimed,
                                 const trace *traces, cubesum_error *error) {
    self->gkr = (gkr_plan){.rider_words = counts_words(claimed->system)};
    return logup_plan_make(self, total, claimed, traces, error);
}

/* Every rank finds the same nonce, in less time than a collective would save. */
static cubesum_status draw_weights(lookup_gkr *gkr, channel *to, uint64_t *nonce, cubesum_error *error) {
    activity_span span = activity_begin(gkr->context, ACTIVITY_GRINDING);
    cubesum_status status =
        grind_on(gkr->context->main, &to->transcript, nonce, to->instance->system->lookup_pow_bits,
                 gkr->leaves.rows.results.words, error);
    activity_end(&span);
    return status == CUBESUM_OK ? lookups_draw_weights(to, &gkr->leaves.drawn, error) : status;
}

static cubesum_status open_parts(lookup_gkr *gkr, count_check *counts, arena *memory, channel *to,
                                 owned_proof *proof, cubesum_error *error) {
    CUBESUM_TRY(lookup_gkr_open(gkr, memory, &to->instance->forest, &to->transcript, proof->gkr, error));
    CUBESUM_TRY(
        counts_open(counts, gkr->context, memory, to->instance, NULL, trees_riders(&gkr->trees), error));
    return draw_weights(gkr, to, &proof->view.witness, error);
}

cubesum_status logup_prove(cubesum_context *context, const logup_plan *plan, channel *to, owned_proof *proof,
                           cubesum_error *error) {
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_GKR);
    lookup_gkr gkr = {context, .plan = plan};
    count_check counts;
    CUBESUM_TRY(lookup_gkr_build(&gkr, open_parts(&gkr, &counts, &memory, to, proof, error), &counts, error));
    /* A bus that is false says more than one that could be. */
    cubesum_status status = counts_judge_leaves(&counts, &gkr.leaves.rows, error);
    if (status == CUBESUM_OK || status == CUBESUM_INVALID)
        CUBESUM_TRY(lookup_gkr_check_roots(&gkr, error));
    CUBESUM_TRY(status);
    CUBESUM_TRY(lookup_gkr_prove(&gkr, error));
    return lookups_draw_claims(to, &gkr.leaves.drawn, gkr.channel.claims, error);
}
