#include "logup.h"

#include "counts.h"
#include "diagnose.h"
#include "engine/base/fingerprint.h"
#include "engine/runtime/grind.h"
#include "engine/verifier/lookups.h"
#include "gkr.h"

static void lay_out_leaves(void *plan, table_needs *needs) {
    logup_plan *self = plan;
    const instance_table *table = lookups_table(self->instance, needs->table);
    uint64_t count = needs->view->shard.rows * table->air->lookups.count;
    leaves_plan *leaves = &self->leaves[needs->table];
    leaves->constants_at = reading_plan_add_program(needs, table->air->lookups.program);
    leaves->numerators_at = workspace_reserve(
        needs->buffers, count, field_value_bytes(needs->view->trace->field, table->has_ext_counts));
    leaves->denominators_at = workspace_reserve(needs->buffers, count, sizeof(element));
}

static void add_cost(planner *total, const logup_plan *self, size_t bytes_beside) {
    planner_add_memory(total, add_bytes(self->reading.bytes, bytes_beside));
    reading_plan_add_cost(total, &self->reading);
    for (size_t i = 0; i < self->reading.table_count; i++)
        reading_plan_add_sweep(total, &self->reading.tables[i],
                               lookups_table(self->instance, i)->air->lookups.program);
    total->cost.work[WORK_SWEPT_BYTES] += (double)self->reading.block_bytes;
    planner_add_collect(total, self->reading.table_count);
    planner_add_collect(total, self->instance->system->lookup_count * MAGNITUDE_WORDS);
    gkr_plan_add_cost(total, &self->gkr);
}

cubesum_status logup_plan_make(logup_plan *self, planner *total, const instance *claimed, const trace *traces,
                               cubesum_error *error) {
    size_t count = claimed->forest.tree_count;
    self->instance = claimed;
    self->reading = (reading_plan){ARENA_ARRAY(total->memory, reader_plan, count), count,
                                   .result_words = BUS_SEARCH_WORDS};
    self->gkr = (gkr_plan){&claimed->forest, .trees = ARENA_ARRAY(total->memory, tree_plan, count)};
    ARENA_TRY(self->leaves, total->memory, count, error);
    for (size_t i = 0; i < count; i++) {
        const instance_table *table = lookups_table(claimed, i);
        self->reading.tables[i].depths = 1;
        CUBESUM_TRY(view_for_program(&self->reading.tables[i].view, total, &traces[table - claimed->tables],
                                     table->air->lookups.program, error));
        self->gkr.trees[i].has_base_leaves = !table->has_ext_counts;
    }
    CUBESUM_TRY(gkr_plan_make(&self->gkr, total, error));
    size_t beside = add_bytes(self->gkr.bytes[ON_DEVICE], counts_bytes(claimed->system));
    reading_plan_fit(&self->reading, machine_holding(total->machine, beside), lay_out_leaves, self);
    add_cost(total, self, beside);
    return CUBESUM_OK;
}

typedef struct logup_prover {
    cubesum_context *context;
    const logup_plan *plan;
    channel *channel;
    arena *memory;
    reading rows;
    fraction_columns *leaves;
    claim_pass *jobs; /* that make them, one a tree */
    count_check counts;
    tree_set trees;
    gkr_channel gkr_channel;
    gkr_prover gkr;
} logup_prover;

/* Every rank finds the same nonce, in less time than a collective would save. */
static cubesum_status draw_denominators(logup_prover *self, uint64_t *nonce, cubesum_error *error) {
    const instance *claimed = self->plan->instance;
    backend *main = self->context->main;
    activity_span span = activity_begin(self->context, ACTIVITY_GRINDING);
    cubesum_status status = grind_on(main, &self->channel->transcript, nonce,
                                     claimed->system->lookup_pow_bits, self->rows.results.words, error);
    activity_end(&span);
    CUBESUM_TRY(status);
    CUBESUM_TRY(lookups_draw_denominators(self->channel, error));
    for (size_t i = 0; i < claimed->forest.tree_count; i++)
        program_claim_constants(lookups_table(claimed, i)->air->lookups.program,
                                (element *)(self->rows.presets + self->plan->leaves[i].constants_at),
                                &self->channel->claims[claimed->tree_claims[i]]);
    return CUBESUM_OK;
}

static cubesum_status open_leaves(logup_prover *self, uint64_t *nonce, cubesum_error *error) {
    size_t count = self->plan->reading.table_count;
    CUBESUM_TRY(reading_open(&self->rows, self->context, self->memory, &self->plan->reading, error));
    CUBESUM_TRY(counts_open(&self->counts, self->context, self->memory, self->plan->instance, error));
    self->leaves = ARENA_ARRAY(self->memory, fraction_columns, count);
    self->jobs = ARENA_ARRAY(self->memory, claim_pass, count);
    return self->jobs ? draw_denominators(self, nonce, error) : OUT_OF_MEMORY(error);
}

static void queue_leaves(logup_prover *self, size_t tree) {
    const instance_table *table = lookups_table(self->plan->instance, tree);
    const leaves_plan *at = &self->plan->leaves[tree];
    const reader *source = &self->rows.readers[tree];
    uint64_t rows = source->view->shard.rows;
    size_t numerator_bytes = field_value_bytes(source->held.field, table->has_ext_counts);
    char *numerators = reading_buffer(&self->rows, at->numerators_at);
    element *denominators = reading_buffer(&self->rows, at->denominators_at);
    self->leaves[tree] = (fraction_columns){
        source_dense_run(source->held.field, numerators, table->has_ext_counts, rows),
        source_dense_run(source->held.field, denominators, true, rows), (uint32_t)table->air->lookups.count};
    for (chunk piece = {0}; reader_next_chunk(source, &piece, 0, reading_flag(&self->rows, tree));) {
        leaf_store store = {numerators + piece.first_subcube * numerator_bytes,
                            denominators + piece.first_subcube, rows, table->has_ext_counts};
        self->jobs[tree] = (claim_pass){table->air->lookups.program->code,
                                        reading_preset(&self->rows, at->constants_at), .leaves = store};
        table_pass pass = reading_row_pass(&self->rows, tree, &piece, PASS_LEAVES, &self->jobs[tree], 1);
        if (reader_streams(source->plan))
            reading_run(&self->rows, &pass);
        else
            reading_queue(&self->rows, &pass);
    }
}

static cubesum_status make_leaves(logup_prover *self, cubesum_status status, cubesum_error *error) {
    const cubesum_transcript *transcript = &self->channel->transcript;
    uint64_t drawn = fingerprint_bytes(0, transcript->state, sizeof transcript->state);
    SCOPED(activity_end) activity_span span = activity_begin(self->context, ACTIVITY_LEAVES);
    CUBESUM_TRY(reading_start(&self->rows, self->context, status, drawn, error));
    context_begin_work(self->context, "computing rows", reading_plan_cells(&self->plan->reading));
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++)
        queue_leaves(self, tree);
    reading_launch(&self->rows, ON_DEVICE);
    return reading_check_flags(&self->rows, error);
}

static cubesum_status open_trees(logup_prover *self, const cubesum_value *proof, cubesum_error *error) {
    activity_span span = activity_begin(self->context, ACTIVITY_LEAVES);
    cubesum_status status = counts_sum_leaves(&self->counts, &self->rows, self->leaves, error);
    activity_end(&span);
    CUBESUM_TRY(status);
    CUBESUM_TRY(trees_open(&self->trees, self->context, self->memory, &self->plan->gkr, self->leaves, error));
    CUBESUM_TRY(gkr_channel_open(&self->gkr_channel, self->memory, self->plan->gkr.forest,
                                 &self->channel->transcript, proof, error));
    return gkr_open(&self->gkr, self->memory, &self->trees, &self->gkr_channel, error);
}

static bool do_roots_cancel(const tree_set *trees) {
    const forest *shapes = trees->plan->forest;
    element total[FRACTION_VALUES] = {element_zero(), shapes->field->one};
    for (size_t i = 0; i < shapes->tree_count; i++)
        gkr_add_fraction(shapes->field, total, trees_root(trees, i));
    return element_equal(total[0], element_zero());
}

cubesum_status logup_prove(cubesum_context *context, const logup_plan *plan, channel *to, owned_proof *proof,
                           cubesum_error *error) {
    SCOPED(arena_free) arena memory = context_lend_memory(context, SPARE_GKR);
    logup_prover self = {context, plan, to, .memory = &memory};
    CUBESUM_TRY(make_leaves(&self, open_leaves(&self, &proof->view.witness, error), error));
    CUBESUM_TRY(trees_build(&self.trees, context, open_trees(&self, proof->gkr, error), error));
    /* A bus that is false says more than one that could be. */
    cubesum_status status = counts_judge_leaves(&self.counts, &self.rows, error);
    if ((status == CUBESUM_OK || status == CUBESUM_INVALID) && !do_roots_cancel(&self.trees))
        return diagnose_buses(to, &self.rows, self.leaves, error);
    CUBESUM_TRY(status);
    CUBESUM_TRY(gkr_prove(&self.gkr, error));
    return lookups_draw_claims(to, self.gkr_channel.claims, error);
}
