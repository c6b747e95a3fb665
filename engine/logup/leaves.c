#include "leaves.h"

static bool are_plain(const reader *table) {
    bool are_plain = true;
    for (const column *each = table->columns; each < table->columns + table->view->width; each++)
        are_plain &= !each->is_ext && each->stride == table->held.field->info.word_bytes;
    return are_plain;
}

static void open_table(leaf_maker *self, size_t tree) {
    const table_leaves *table = &self->plan->tables[tree];
    reading *rows = &self->rows;
    const reader *source = &rows->readers[tree];
    memcpy(rows->presets + table->terms_at, table->terms, table->term_count * sizeof *table->terms);
    memcpy(rows->presets + table->forms_at, table->forms, table->list->count * sizeof *table->forms);
    if (table->list->computed_atoms)
        program_constants(table->list->computed_atoms, (element *)(rows->presets + table->constants_at),
                          self->plan->instance->publics);
    bool has_base_counts = self->trees->plan->trees[tree].has_base_leaves;
    self->tables[tree] = (leaf_job){.columns = source->unfolded.list,
                                    .column_count = source->view->width,
                                    .lookup_count = (uint32_t)table->list->count,
                                    .is_plain = are_plain(source) && !table->has_ext_atoms && has_base_counts,
                                    .terms = reading_preset(rows, table->terms_at),
                                    .forms = reading_preset(rows, table->forms_at),
                                    .powers = reading_preset(rows, table->powers_at),
                                    .leaves.has_ext_numerators = !has_base_counts,
                                    .saw_bad_word = reading_flag(rows, tree)};
}

cubesum_status leaves_open(leaf_maker *self, arena *memory, cubesum_error *error) {
    size_t count = self->plan->reading.table_count;
    CUBESUM_TRY(reading_open(&self->rows, self->trees->context, memory, &self->plan->reading, error));
    self->tables = ARENA_ARRAY(memory, leaf_job, count);
    self->queued = ARENA_ARRAY(memory, leaf_job, count);
    ARENA_TRY(self->programs, memory, count, error);
    for (size_t tree = 0; tree < count; tree++)
        open_table(self, tree);
    return CUBESUM_OK;
}

void leaves_take_weights(leaf_maker *self) {
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++) {
        const table_leaves *table = &self->plan->tables[tree];
        memcpy(self->rows.presets + table->powers_at, self->drawn.powers,
               table->power_count * sizeof(element));
        self->tables[tree].gamma = self->drawn.gamma;
    }
}

static void launch(leaf_maker *self) {
    backend *main = self->rows.context->main;
    reading_launch(&self->rows, ON_DEVICE);
    backend_kernels(main, self->plan->instance->system->field)
        ->make_leaves(main, self->queued, self->queued_count);
    self->queued_count = 0;
}

/* Gives the columns of a chunk's atoms. */
static column_run queue_atoms(leaf_maker *self, size_t tree, const chunk *piece) {
    const table_leaves *table = &self->plan->tables[tree];
    const cubesum_program *program = table->list->computed_atoms;
    reading *rows = &self->rows;
    bool streams = reader_streams(rows->readers[tree].plan);
    void *atoms = (streams ? reading_chunk_buffer : reading_buffer)(rows, table->atoms_at);
    if (streams || !self->has_atoms) {
        self->programs[tree] = (claim_pass){program->code, reading_preset(rows, table->constants_at),
                                            .outputs = {atoms, 0, piece->rows.rows, !table->has_ext_atoms}};
        table_pass pass = reading_row_pass(rows, tree, piece, PASS_OUTPUTS, &self->programs[tree], 1);
        reading_queue(rows, &pass);
    }
    return source_dense_run(program->field, atoms, table->has_ext_atoms, piece->rows.rows);
}

/* `job` has its stores, and merges so many layers. Resident tables share their launches. */
static void queue_table(leaf_maker *self, size_t tree, leaf_job job, unsigned layers) {
    const reader *source = &self->rows.readers[tree];
    job.whole = shard_subcubes(source->view->shard, layers);
    for (chunk piece = {0}; reader_next_chunk(source, &piece, layers, job.saw_bad_word);) {
        if (self->plan->tables[tree].list->computed_atoms)
            job.computed = queue_atoms(self, tree, &piece);
        job.held = shard_subcubes(piece.rows, layers);
        job.first_subcube = piece.first_subcube;
        self->queued[self->queued_count++] = job;
        if (reader_streams(source->plan))
            launch(self);
    }
}

static void store_layer(const leaf_maker *self, leaf_job *job, size_t tree, unsigned layer) {
    const tree_plan *plan = &self->trees->plan->trees[tree];
    if (layer == plan->depth)
        job->leaves = trees_leaf_store(self->trees, tree, plan->layers[layer].at[ON_DEVICE]);
    else
        job->merged[plan->depth - 1 - layer] = trees_store(self->trees, tree, layer);
}

void leaves_make_first(leaf_maker *self, const count_check *counts) {
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++) {
        const tree_plan *plan = &self->trees->plan->trees[tree];
        leaf_job job = self->tables[tree];
        job.counts = counts_job(counts, self->rows.readers[tree].view);
        for (unsigned layer = plan->given; layer <= plan->kept; layer++)
            store_layer(self, &job, tree, layer);
        queue_table(self, tree, job, plan->depth - plan->given);
    }
    launch(self);
    self->has_atoms = true;
}

/* The wait is short beside the work, and keeps that apart from the GKR's time. */
void leaves_make_layer(void *maker, unsigned layer) {
    leaf_maker *self = maker;
    backend *main = self->rows.context->main;
    SCOPED(activity_end) activity_span span = activity_begin(self->rows.context, ACTIVITY_LEAVES);
    bool has_work = false;
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++) {
        const tree_plan *plan = &self->trees->plan->trees[tree];
        if (layer <= plan->kept || layer > plan->depth)
            continue;
        leaf_job job = self->tables[tree];
        store_layer(self, &job, tree, layer);
        queue_table(self, tree, job, plan->depth - layer);
        has_work = true;
    }
    if (has_work) {
        launch(self);
        (void)main->ops->finish(main, NULL);
    }
}

fraction_columns leaves_make_alone(leaf_maker *self, size_t tree) {
    leaf_job job = self->tables[tree];
    job.leaves = trees_leaf_store(self->trees, tree, 0);
    job.saw_bad_word = self->trees->results.words; /* as the reading's results are in use */
    queue_table(self, tree, job, 0);
    launch(self);
    return trees_leaves_in(self->trees, tree, job.leaves);
}
