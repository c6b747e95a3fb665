#include "leaves.h"

#include "layer_jobs.h"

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
    memcpy(rows->presets + table->forms_at, table->forms, table->form_count * sizeof *table->forms);
    atoms_open(&table->atoms, rows, self->plan->instance->publics);
    bool has_base_counts = self->trees->plan->trees[tree].has_base_leaves;
    self->tables[tree] = (leaf_job){.columns = source->unfolded.list,
                                    .column_count = source->view->width,
                                    .lookup_count = (uint32_t)table->list->count,
                                    .is_plain = are_plain(source) && !table->atoms.are_ext && has_base_counts,
                                    .terms = reading_preset(rows, table->terms_at),
                                    .forms = reading_preset(rows, table->forms_at),
                                    .powers = reading_preset(rows, table->powers_at),
                                    .window = {0, 1, 1},
                                    .leaves.has_ext_numerators = !has_base_counts};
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
        element *powers = (element *)(self->rows.presets + table->powers_at);
        powers[COUNT_POWER] = table->count_share;
        memcpy(powers + TUPLE_POWERS, self->drawn.powers, table->power_count * sizeof *powers);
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

static bool is_streamed(const leaf_maker *self, size_t tree) {
    return reader_streams(self->rows.readers[tree].plan);
}

/* Gives the columns of a chunk's atoms, or those of all rows of a resident table. */
static column_run queue_atoms(leaf_maker *self, size_t tree, const chunk *piece) {
    const atoms_plan *atoms = &self->plan->tables[tree].atoms;
    reading *rows = &self->rows;
    chunk all = {.rows = rows->readers[tree].view->shard, .window = {0, 1, 1}};
    piece = is_streamed(self, tree) ? piece : &all;
    if (is_streamed(self, tree) || !self->has_atoms) {
        table_pass pass = atoms_pass(atoms, &self->programs[tree], rows, tree, piece);
        pass.saw_bad_word = leaves_flag(self, tree);
        reading_queue(rows, &pass);
    }
    return atoms_of_chunk(atoms, rows, tree, piece);
}

static void queue_chunk(leaf_maker *self, size_t tree, leaf_job job, const chunk *piece) {
    if (self->plan->tables[tree].list->computed_atoms)
        job.computed = queue_atoms(self, tree, piece);
    job.held = shard_subcubes(piece->rows, job.whole.bits);
    job.saw_bad_word = leaves_flag(self, tree);
    self->queued[self->queued_count++] = job;
}

/* Makes the layers from `first` to `last` in their places, all of which the leaves' kernel reaches. Resident
 * tables share their launches. */
static void make_in_place(leaf_maker *self, size_t tree, unsigned first, unsigned last) {
    const reader *source = &self->rows.readers[tree];
    unsigned depth = self->trees->plan->trees[tree].depth;
    leaf_job job = self->tables[tree];
    job.whole = shard_subcubes(source->view->shard, depth - first);
    for (unsigned layer = first; layer <= last; layer++) {
        if (layer == depth)
            job.leaves = trees_leaf_store(self->trees, tree);
        else
            job.merged[depth - 1 - layer] = trees_store(self->trees, tree, layer, HELD_SPLIT);
    }
    for (chunk piece = {0}; reader_next_chunk(source, &piece, depth - first, leaves_flag(self, tree));) {
        job.first_subcube = piece.first_subcube;
        queue_chunk(self, tree, job, &piece);
        if (is_streamed(self, tree))
            launch(self);
    }
}

static void find_buffers(const leaf_maker *self, node_chunk *made, size_t tree) {
    const table_leaves *table = &self->plan->tables[tree];
    made->used = 0;
    for (unsigned i = 0; i < 2; i++)
        made->buffers[i] = reading_chunk_buffer(&self->rows, table->nodes_at[i]);
}

static void make_chunk(leaf_maker *self, node_chunk *made, size_t tree, unsigned layers) {
    leaf_job job = self->tables[tree];
    job.whole = shard_subcubes(made->piece.rows, layers);
    job.window = made->piece.window;
    job.first_row = is_streamed(self, tree) ? 0 : job.window.first;
    made->rows = shard_folded(made->piece.rows, layers);
    fraction_store store = {made->buffers[made->used], made->rows.rows};
    if (layers == 0) {
        job.leaves = trees_leaves_at(self->trees, tree, store.first, store.rows);
        made->nodes = trees_leaves_in(self->trees, tree, job.leaves);
    } else {
        job.merged[layers - 1] = store;
        made->nodes = stored_fractions(store, job.lookup_count);
    }
    queue_chunk(self, tree, job, &made->piece);
    launch(self);
}

static void merge_chunk(const leaf_maker *self, node_chunk *made, size_t tree, unsigned layers) {
    backend *main = self->rows.context->main;
    merge_job job = layer_job_merge(made->nodes, made->rows, layers, leaves_flag(self, tree));
    job.to[layers - 1].first = node_chunk_next_buffer(made);
    backend_kernels(main, self->plan->instance->system->field)->merge_fractions(main, &job, 1);
    made->nodes = stored_fractions(job.to[layers - 1], made->nodes.count);
    made->rows = shard_folded(made->rows, layers);
}

static bool next_rows(const leaf_maker *self, chunk *piece, size_t tree, unsigned bits) {
    const reader *source = &self->rows.readers[tree];
    if (is_streamed(self, tree))
        return reader_next_chunk(source, piece, bits, leaves_flag(self, tree));
    *piece = chunk_at(source->view->shard, bits, piece->first_subcube + piece->subcubes,
                      self->plan->tables[tree].window_rows >> bits);
    return piece->rows.rows > 0;
}

bool leaves_next_chunk(leaf_maker *self, node_chunk *made, size_t tree, unsigned layer, unsigned bits) {
    unsigned below = self->trees->plan->trees[tree].depth - layer;
    if (!next_rows(self, &made->piece, tree, below + bits))
        return false;
    find_buffers(self, made, tree);
    make_chunk(self, made, tree, min_u32(below, MAX_FUSED_LAYERS));
    for (unsigned done = MAX_FUSED_LAYERS; done < below; done += MAX_MERGED_LAYERS)
        merge_chunk(self, made, tree, min_u32(below - done, MAX_MERGED_LAYERS));
    return true;
}

/* The same as make_in_place, for one layer at any height. */
static void make_by_chunks(leaf_maker *self, size_t tree, unsigned layer) {
    for (node_chunk made = {0}; leaves_next_chunk(self, &made, tree, layer, 0);) {
        layer_job copy = layer_job_make(parents_without_children(made.nodes, made.rows), 0, 0, NULL,
                                        leaves_flag(self, tree));
        copy.to = trees_store(self->trees, tree, layer, HELD_SPLIT);
        copy.place.first = made.piece.first_subcube;
        layer_jobs_copy(self->rows.context->main, self->plan->instance->system->field,
                        (layer_pass){.jobs = &copy, .job_count = 1});
    }
}

static void make_layers(leaf_maker *self, size_t tree, unsigned first, unsigned last) {
    if (self->trees->plan->trees[tree].depth - first > MAX_FUSED_LAYERS)
        make_by_chunks(self, tree, first);
    else
        make_in_place(self, tree, first, last);
}

/* The wait is short beside the work, and keeps that apart from the time of what follows. */
static void finish(leaf_maker *self) {
    backend *main = self->rows.context->main;
    self->is_at_work = false;
    (void)main->ops->finish(main, NULL);
}

void leaves_make_first(leaf_maker *self, const count_check *counts) {
    self->flags = self->trees->results.words;
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++) {
        const tree_plan *plan = &self->trees->plan->trees[tree];
        if (counts)
            self->tables[tree].counts = counts_job(counts, self->rows.readers[tree].view);
        make_layers(self, tree, plan->given, plan->kept);
        self->tables[tree].counts = (magnitude_job){0};
    }
    launch(self);
    finish(self);
    self->flags = reading_flag(&self->rows, 0);
    self->has_atoms = true;
}

void leaves_queue_layer(leaf_maker *self, unsigned layer) {
    SCOPED(activity_end) activity_span span = activity_begin(self->rows.context, ACTIVITY_LEAVES);
    for (size_t tree = 0; tree < self->plan->reading.table_count; tree++) {
        const tree_plan *plan = &self->trees->plan->trees[tree];
        if (layer <= plan->kept || layer > plan->depth || plan->layers[layer].first_to_store)
            continue;
        make_layers(self, tree, layer, layer);
        self->is_at_work = true;
    }
    if (self->is_at_work)
        launch(self);
}

void leaves_await_layer(leaf_maker *self) {
    SCOPED(activity_end) activity_span span = activity_begin(self->rows.context, ACTIVITY_LEAVES);
    if (self->is_at_work)
        finish(self);
}
