#include "opening_prover.h"

#include "engine/base/fingerprint.h"
#include "engine/runtime/grind.h"

/* The host finds a nonce of fewer bits before a GPU has answered. */
enum { FEWEST_DEVICE_WORK_BITS = 10 };

static void lay_out_block(opening_plan *self, const lane_plan *lanes, const machine *rank) {
    size_t of_reduction = 0, of_whir = 0;
    reduction_plan_lay_out(&self->reduction, &of_reduction, lanes, self->staging.lanes);
    whir_plan_lay_out(&self->whir, &of_whir, lanes->source.layout, rank);
    self->block_bytes = max_u64(of_reduction, of_whir);
    self->result_words = opener_words(max_u64(self->reduction.result_bytes, self->whir.result_bytes));
    self->results_at = workspace_reserve(&self->block_bytes, self->result_words, sizeof(uint64_t));
    self->staged_at = workspace_reserve(&self->block_bytes, self->staging.bytes, 1);
}

/* Folds are put off while that saves memory which is lacking. Half of what is then left goes to longer
 * stretches, whose runs take less than the other half. */
static void fit_block(opening_plan *self, const lane_plan *lanes, const machine *rank) {
    size_t aim = machine_budget(rank).aim;
    self->staging = staging_plan_make(lanes, rank, 0);
    lay_out_block(self, lanes, rank);
    for (unsigned folds = 1; reduction_plan_can_defer(&self->reduction, lanes); folds++) {
        opening_plan later = *self;
        later.reduction.first_stored_bits += PRODUCT_PASS_ROUNDS;
        lay_out_block(&later, lanes, rank);
        if (folds >= rank->tuning.streamed_folds &&
            (self->block_bytes <= aim || later.block_bytes >= self->block_bytes))
            break;
        *self = later;
    }
    self->staging = staging_plan_make(lanes, rank, bytes_left(aim, self->block_bytes) / 2);
    lay_out_block(self, lanes, rank);
}

cubesum_status opening_plan_make(opening_plan *self, planner *total, const lane_plan *lanes,
                                 const opening_claims *claims, cubesum_error *error) {
    *self = (opening_plan){0};
    CUBESUM_TRY(segments_find(&self->reduction.segments, total->memory, claims, error));
    fit_block(self, lanes, &total->machine);
    planner_add_memory(total, self->block_bytes);
    planner_add_agreement(total);
    total->cost.work[WORK_COLUMNS] += (double)claims->evaluation_count;
    reduction_plan_add_cost(total, &self->reduction, lanes);
    whir_plan_add_cost(total, &self->whir, lanes);
    return CUBESUM_OK;
}

static cubesum_status find_nonce(void *prover, cubesum_transcript *transcript, uint64_t *nonce, unsigned bits,
                                 cubesum_error *error) {
    const opener *self = prover;
    if (bits < FEWEST_DEVICE_WORK_BITS)
        return grind_on(self->context->host, transcript, nonce, bits, &(uint64_t){0}, error);
    return grind_on(self->context->main, transcript, nonce, bits, opener_results(self), error);
}

typedef struct opening_prover {
    opener shared;
    reduction_memory reduction;
    whir_memory whir;
} opening_prover;

static cubesum_status begin(opening_prover *self, arena *memory, const opening_plan *plan,
                            const opening_claims *claims, cubesum_error *error) {
    opener *shared = &self->shared;
    cubesum_context *context = shared->context;
    CUBESUM_TRY(workspace_take(context, memory, &shared->block, plan->block_bytes, error));
    shared->results.totals = arena_take_unset(memory, plan->result_words, sizeof(uint64_t));
    CUBESUM_TRY(reduction_take_memory(&self->reduction, memory, &plan->reduction, error));
    CUBESUM_TRY(whir_take_memory(&self->whir, memory, shared->layout, error));
    shared->lanes.flags = shared->results.words = (uint64_t *)(shared->block + plan->results_at);
    shared->lanes.staged = shared->block + plan->staged_at;
    context->main->ops->clear(context->main, shared->results.words, plan->result_words * sizeof(uint64_t));
    return opening_begin(&shared->channel, claims, error);
}

static cubesum_status prove(opening_prover *self, const opening_plan *plan, const opening_claims *claims,
                            cubesum_error *error) {
    opener *shared = &self->shared;
    unsigned sweeps = 4 + plan->reduction.first_stored_bits / PRODUCT_PASS_ROUNDS;
    context_begin_work(shared->context, "opening", (double)(sweeps * shared->lanes.plan->lanes));
    CUBESUM_TRY(reduction_prove(shared, &plan->reduction, self->reduction, claims, error));
    return whir_prove(shared, &plan->whir, self->whir, error);
}

cubesum_status opening_prove(cubesum_context *context, const opening_plan *plan,
                             const held_commitment *committed, const opening_claims *claims,
                             opening_bytes *stream, cubesum_transcript *transcript, cubesum_error *error) {
    SCOPED(activity_end) activity_span span = activity_begin(context, ACTIVITY_OPENING);
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_OPENING);
    const lane_layout *layout = claims->layout;
    opening_prover *self;
    ARENA_TRY(self, &memory, 1, error);
    self->shared =
        (opener){context,
                 layout,
                 committed,
                 backend_kernels(context->main, layout->field),
                 .channel = {layout, transcript, stream, tree_hasher_open(layout), find_nonce,
                             .prover = &self->shared},
                 .lanes = {context, &committed->plan->lanes, plan->staging, .kept = committed->kept}};
    cubesum_status status = begin(self, &memory, plan, claims, error);
    status = comm_agree(context->comm, status,
                        fingerprint_bytes(0, transcript->state, sizeof transcript->state), error);
    /* The others would wait for a rank that fails alone between two collectives. */
    if (status == CUBESUM_OK && (status = prove(self, plan, claims, error)) != CUBESUM_OK && !error->shared)
        comm_break_on(context->comm, status);
    return tree_hasher_close(&self->shared.channel.hasher, status, error);
}
