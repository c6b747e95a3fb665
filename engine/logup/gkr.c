#include "gkr.h"

#include "layer_stream.h"
#include "pile.h"

static const table_schedule *table_of(const gkr_prover *self, size_t table) {
    return &self->driver.schedule->tables[table];
}

static const layer_plan *plan_of(const gkr_prover *self, const table_schedule *table) {
    const gkr_plan *plan = self->trees->plan;
    unsigned children = self->channel->layer + 1;
    return table->number == BUNDLE_NUMBER ? &plan->bundle[children].layer
                                          : &plan->trees[table->number].layers[children];
}

/* Where the bundle's trees lie before its first fold. */
static element *joined_bundle(const gkr_prover *self) {
    const layer_plan *layer = &self->trees->plan->bundle[self->channel->layer + 1].layer;
    return (element *)(self->trees->memory[ON_DEVICE] + layer->at[HELD_BUNDLED]);
}

/* NULL unless the table is streamed. */
static const step *first_to_store(const gkr_prover *self, const table_schedule *table) {
    const layer_plan *layer = plan_of(self, table);
    return table == layer->split ? layer->first_to_store : NULL;
}

static layer_stream stream_of(const gkr_prover *self, const table_schedule *table) {
    return (layer_stream){&self->driver, self->channel, self->leaves, table};
}

/* What a table's next step reads, and by how many variables that is still to be folded. A streamed table's
 * rows are made here. */
static parent_rows fetch_rows(const gkr_prover *self, size_t index, unsigned *fold_bits) {
    const table_schedule *table = table_of(self, index);
    const driver_table *state = &self->driver.tables[index];
    const step *due = state->next;
    *fold_bits = due->fold_bits;
    if (due == first_to_store(self, table)) {
        layer_stream stream = stream_of(self, table);
        *fold_bits = 0;
        return layer_stream_fold(&stream, due, state->buffers[ON_DEVICE][due->buffer]);
    }
    const gkr_plan *plan = self->trees->plan;
    unsigned children = self->channel->layer + 1;
    if (!state->stored && table->number == BUNDLE_NUMBER && plan->piles)
        return parents_of_layer(stored_fractions(pile_start(self->trees, children, 0), 1),
                                pile_of_layer(plan, children));
    if (state->stored || table->number == BUNDLE_NUMBER)
        return parents_of_fold(state->stored ? state->stored : joined_bundle(self), due->input,
                               due->where == ON_DEVICE ? layer_columns(table) : 1);
    const tree_plan *tree = &plan->trees[table->number];
    holding how = tree_holding(plan, tree, children);
    return parents_of_layer(trees_layer(self->trees, table->number, children, how),
                            tree_nodes(tree, children, how));
}

static uint64_t first_column(const gkr_prover *self, const table_schedule *table) {
    return table->number == BUNDLE_NUMBER ? 0 : self->trees->plan->trees[table->number].first_column;
}

static void run_queue(gkr_prover *self, job_queue *queue, location where, layer_pass pass) {
    pass.jobs = queue->jobs;
    pass.job_count = queue->count;
    layer_jobs_run(&self->driver, self->channel, where, self->driver.round, pass);
    queue->count = 0;
}

/* The tables just before the bundle are the trees, each at its end. */
static void join_trees(gkr_prover *self, const round_job *first) {
    uint64_t nodes = 2 * first->step->input.rows;
    size_t count = self->channel->live_count;
    for (size_t i = 0; i < count; i++) {
        unsigned fold_bits;
        parent_rows from = fetch_rows(self, first->table - count + i, &fold_bits);
        layer_job *job = &self->others.jobs[self->others.count++];
        *job = layer_job_make(from, fold_bits, 0, NULL, first->flag);
        job->to = (fraction_store){joined_bundle(self) + FRACTION_VALUES * nodes * i, nodes};
    }
    run_queue(self, &self->others, ON_DEVICE, (layer_pass){.joins_bundle = true});
}

/* A whole tree is on every rank, and must count once. */
static const element *weights_of(const gkr_prover *self, size_t table) {
    static const element nothing[FRACTION_VALUES];
    size_t count = self->channel->live_count;
    bool counts = table < count || self->trees->plan->piles || self->driver.context->comm->rank == 0;
    return counts ? self->weights + FRACTION_VALUES * (table % count) : nothing;
}

static void queue(void *client, const round_job *job) {
    gkr_prover *self = client;
    const table_schedule *table = table_of(self, job->table);
    const step *due = job->step, *streamed_to = first_to_store(self, table);
    const element *weights = weights_of(self, job->table);
    if (streamed_to && due < streamed_to) {
        layer_stream stream = stream_of(self, table);
        layer_stream_sum(&stream, due, weights, job->sums);
        return;
    }
    if (table->number == BUNDLE_NUMBER && job->table > 0 && due == table->steps && !self->trees->plan->piles)
        join_trees(self, job);
    unsigned fold_bits;
    parent_rows from = fetch_rows(self, job->table, &fold_bits);
    layer_job made =
        due->fold == FOLD_GATHERED
            ? layer_job_gather(from, fold_bits, job->out, job->flag)
            : layer_job_make(from, fold_bits, due->rounds, due == streamed_to ? NULL : job->out, job->flag);
    made.first_column = first_column(self, table);
    made.numerator_weight = weights[0];
    made.half_denominator_weight = weights[1];
    job_queue *alike = fold_bits ? &self->folding : &self->others;
    alike->jobs[alike->count++] = made;
}

static void launch(void *client, const round_pass *due, uint64_t *shared_sums) {
    gkr_prover *self = client;
    layer_pass pass = {.sums = shared_sums, .tree_weights = due->is_replicated ? self->weights : NULL};
    run_queue(self, &self->folding, due->where, pass);
    run_queue(self, &self->others, due->where, pass);
}

static void take_sums(void *client, size_t table, const step *done, const uint64_t *totals) {
    (void)table;
    gkr_prover *self = client;
    grid_take(&self->grids[done->where], self->driver.field, done->input.order, done->rounds, totals);
}

static void take_rows(void *client, size_t table, const step *done, element *buffer, const element *rows) {
    const gkr_prover *self = client;
    const table_schedule *steps = table_of(self, table);
    if (steps->number == BUNDLE_NUMBER)
        memcpy(buffer, rows, steps->row_elements[ON_DEVICE] * sizeof *rows);
    else
        trees_take_nodes(self->driver.field, buffer, rows, step_folded(done), layer_columns(steps), 1);
}

static cubesum_status flagged_error(void *client, size_t table, cubesum_error *error) {
    return error_bad_word("tree", table_of(client, table)->number, error);
}

cubesum_status gkr_open(gkr_prover *self, arena *memory, const tree_set *trees, leaf_maker *leaves,
                        gkr_channel *to, cubesum_error *error) {
    static const round_ops ops = {queue, launch, take_sums, take_rows, flagged_error, ACTIVITY_GKR};
    const forest *shapes = trees->plan->forest;
    *self = (gkr_prover){trees, leaves, to,
                         .grids = {{self->points[ON_DEVICE], 2, 0}, {self->points[ON_HOST], 2, 0}},
                         .others.jobs = trees->jobs};
    self->driver = (round_driver){trees->context, shapes->field, &ops, self, .results = trees->results};
    ARENA_TRY(self->driver.tables, memory, 2 * shapes->tree_count + 1, error);
    ARENA_TRY(self->weights, memory, FRACTION_VALUES * shapes->tree_count, error);
    ARENA_TRY(self->children, memory, CHILDREN_VALUES * shapes->tree_count, error);
    ARENA_TRY(self->folding.jobs, memory, shapes->tree_count + 1, error);
    to->written = (cubesum_value *)to->proof;
    return CUBESUM_OK;
}

/* Collective. Makes the trees whole whose split rows end in this round. Each rank gives zero for the rows of
 * the others. */
static cubesum_status gather_trees(gkr_prover *self, cubesum_error *error) {
    const round_schedule *layer = self->driver.schedule;
    unsigned round = self->driver.round;
    size_t words = layer_gathered_words(layer, round, round + 1), count = layer_split_count(layer);
    if (words == 0)
        return CUBESUM_OK;
    cubesum_context *context = self->driver.context;
    SCOPED(activity_end) activity_span span = activity_begin(context, ACTIVITY_GKR);
    uint64_t *first = self->gathered;
    context->main->ops->clear(context->main, first, words * sizeof *first);
    for (size_t i = 0; i < count; i++) {
        const table_schedule *split = &layer->tables[i];
        if (split->end->bound != round || layer_words_of_gather(split) == 0)
            continue;
        element *whole = (element *)self->gathered;
        self->gathered += layer_words_of_gather(split);
        self->driver.tables[count + i].stored = whole;
        if (split->end->input.rows == 0)
            continue;
        unsigned fold_bits;
        parent_rows from = fetch_rows(self, i, &fold_bits);
        self->others.jobs[self->others.count++] =
            layer_job_gather(from, fold_bits, whole, trees_unread_flag(self->trees));
    }
    run_queue(self, &self->others, ON_DEVICE, (layer_pass){0});
    return context_collect_keeping(context, self->trees->staging, first, 0, words, error);
}

/* Collective. Starts the pile of this round, if there is one, from the tables that end in it. */
static cubesum_status join_pile(gkr_prover *self, cubesum_error *error) {
    const gkr_plan *plan = self->trees->plan;
    unsigned children = self->channel->layer + 1, round = self->driver.round;
    size_t number = pile_at_round(plan, children, round), index = plan->piles[children].apart + number;
    const step *start = table_of(self, index)->steps;
    if (number == 0 || start->bound != round)
        return CUBESUM_OK;
    SCOPED(activity_end) activity_span span = activity_begin(self->driver.context, ACTIVITY_GKR);
    pile_join join = pile_join_begin(self->trees, pile_start(self->trees, children, number), start->input);
    self->driver.tables[index].stored = join.nodes.first;
    for (size_t i = 0; i < index; i++) {
        const table_schedule *table = table_of(self, i);
        if (table->end->bound != round || table->end->input.rows == 0)
            continue;
        unsigned fold_bits;
        parent_rows from = fetch_rows(self, i, &fold_bits);
        pile_join_add(&join, from, fold_bits, first_column(self, table));
    }
    layer_jobs_run(&self->driver, self->channel, ON_DEVICE, round, join.pass);
    return pile_join_end(&join, error);
}

static cubesum_status advance(gkr_prover *self, cubesum_error *error) {
    if (self->trees->plan->piles)
        CUBESUM_TRY(join_pile(self, error));
    if (self->trees->plan->gathers_on_device)
        CUBESUM_TRY(gather_trees(self, error));
    return driver_advance(&self->driver, error);
}

static void give_buffers(gkr_prover *self, driver_table *state, const table_schedule *table) {
    const tree_set *trees = self->trees;
    for (unsigned k = 0; k < 2; k++) {
        state->buffers[ON_DEVICE][k] =
            (element *)(trees->memory[ON_DEVICE] + plan_of(self, table)->folds_at[k]);
        state->buffers[ON_HOST][k] =
            trees->plan->bundle
                ? self->children
                : (element *)(trees->memory[ON_HOST] + trees->plan->trees[table->number].host_folds_at[k]);
    }
}

static void begin_layer(gkr_prover *self, unsigned layer) {
    const field_ops *field = self->driver.field;
    const gkr_plan *plan = self->trees->plan;
    const round_schedule *schedule = &plan->layers[layer];
    element half = field->from_integer(field->info.modulus / 2 + 1);
    for (size_t i = 0; i < FRACTION_VALUES * self->channel->live_count; i++)
        self->weights[i] = i % 2 ? field->mul(self->channel->weights[i], half) : self->channel->weights[i];
    for (size_t i = 0; i < schedule->table_count; i++)
        if (schedule->tables[i].steps->input.height > 0)
            give_buffers(self, &self->driver.tables[i], &schedule->tables[i]);
    if (plan->bundle)
        self->gathered = (uint64_t *)(self->trees->memory[ON_DEVICE] + plan->bundle[layer + 1].gathered_at);
    driver_start(&self->driver, schedule);
    if (self->leaves)
        leaves_await_layer(self->leaves);
    else
        trees_rebuild(self->trees, layer + 1);
}

/* A layer that is not kept needs no challenge, so the device makes it while the host is at the transcript. */
static void queue_children(const gkr_prover *self, unsigned layer) {
    if (self->leaves)
        leaves_queue_layer(self->leaves, layer + 1);
}

/* The constant coefficient is not sent, so the grids' unknown constant drops out. */
static cubesum_status prove_round(gkr_prover *self, cubesum_error *error) {
    const field_ops *field = self->driver.field;
    gkr_channel *to = self->channel;
    element line[3] = {0}, challenge;
    for (const grid *sums = self->grids; sums < self->grids + LOCATIONS; sums++)
        for (unsigned i = 0; sums->rounds > 0 && i < 3; i++)
            line[i] = field->add(line[i], grid_point(sums, field, i, to->point + to->round + 1));
    to->message[0] = field->sub(field->sub(line[1], line[0]), line[2]);
    to->message[1] = line[2];
    CUBESUM_TRY(gkr_channel_round(to, &challenge, error));
    element at_zero = field->sub(field->one, challenge);
    element weights[] = {at_zero, challenge, field->sub(element_zero(), field->mul(challenge, at_zero))};
    for (grid *sums = self->grids; sums < self->grids + LOCATIONS; sums++)
        if (sums->rounds > 0)
            grid_bind(sums, field, weights);
    driver_bind(&self->driver, challenge);
    return advance(self, error);
}

static cubesum_status prove_layer(gkr_prover *self, cubesum_error *error) {
    gkr_channel *to = self->channel;
    CUBESUM_TRY(gkr_channel_weights(to, error));
    begin_layer(self, to->layer);
    CUBESUM_TRY(advance(self, error));
    while (to->round < to->layer)
        CUBESUM_TRY(prove_round(self, error));
    for (size_t i = 0; i < to->live_count; i++) {
        /* Both numerators, and then both denominators. */
        const element *last =
            self->trees->plan->bundle ? self->children + CHILDREN_VALUES * i : self->driver.tables[i].stored;
        memcpy(to->message + CHILDREN_VALUES * i, (element[]){last[0], last[2], last[1], last[3]},
               CHILDREN_VALUES * sizeof *last);
    }
    queue_children(self, to->layer + 1);
    return gkr_channel_children(to, error);
}

cubesum_status gkr_prove(gkr_prover *self, cubesum_error *error) {
    const gkr_plan *plan = self->trees->plan;
    for (size_t i = 0; i < self->channel->forest->tree_count; i++)
        memcpy(self->channel->message + FRACTION_VALUES * i, trees_root(self->trees, i),
               FRACTION_VALUES * sizeof(element));
    context_begin_work(self->driver.context, "adding fractions", plan->cells);
    queue_children(self, 0);
    cubesum_status status = gkr_channel_roots(self->channel, error);
    while (status == CUBESUM_OK && self->channel->layer < plan->forest->depth)
        status = prove_layer(self, error);
    return self->channel->has_exchange_failed ? comm_break_on(self->driver.context->comm, status) : status;
}
