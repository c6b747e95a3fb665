#include "gkr.h"

static const table_schedule *table_of(const gkr_prover *self, size_t table) {
    return &self->driver.schedule->tables[table];
}

/* Where the bundle's trees lie before its first fold. */
static element *joined_bundle(const gkr_prover *self) {
    return (element *)(self->trees->memory[ON_DEVICE] +
                       self->trees->plan->bundle[self->channel->layer + 1].bundled_at);
}

static layer_job job_of(const gkr_prover *self, const round_job *job) {
    const step *due = job->step;
    const table_schedule *table = table_of(self, job->table);
    shard folded = step_folded(due), rest = step_rest(due);
    bool gathers = due->fold == FOLD_GATHERED, is_bundle = table->number == BUNDLE_NUMBER;
    layer_job made = {.fold = shard_subcubes(due->input, due->fold_bits),
                      .look = shard_subcubes(folded, due->rounds),
                      .to = {job->out, 2 * (gathers ? folded.height : folded.rows)},
                      .place = gathers ? folded.map : (row_map){0, 1, 1},
                      .rest = rest.map,
                      .rest_variables = rest.variables,
                      .is_high = folded.order == CUBESUM_HIGH,
                      .saw_bad_word = job->flag};
    if (!is_bundle) {
        made.numerator_weight = self->weights[FRACTION_VALUES * job->table];
        made.half_denominator_weight = self->weights[FRACTION_VALUES * job->table + 1];
    }
    if (job->stored || is_bundle) { /* a parent's children lie side by side */
        fraction_store stored = {job->stored ? (element *)job->stored : joined_bundle(self),
                                 2 * due->input.rows};
        made.from = stored_fractions(stored, due->where == ON_DEVICE ? layer_columns(table) : 1);
        made.children = (subcube_split){stored.rows, due->input.rows, 2, 1, 1};
    } else {
        unsigned children = self->channel->layer + 1;
        made.from = trees_layer(self->trees, table->number, children, due->where);
        made.children =
            shard_subcubes(tree_nodes(&self->trees->plan->trees[table->number], children, due->where), 1);
    }
    return made;
}

/* Runs what is queued, after these rounds of the layer. */
static void run_pass(gkr_prover *self, location where, unsigned round) {
    backend *runner = context_backend(self->driver.context, where);
    layer_pass pass = self->queued;
    element weights[1 << MAX_LAYER_ROUNDS];
    driver_fold_weights(&self->driver, weights, self->order, round - pass.fold_bits, pass.fold_bits);
    pass.jobs = self->trees->jobs;
    pass.weights = weights;
    pass.point = self->channel->point + round + pass.rounds;
    pass.variables = self->channel->layer - round - pass.rounds;
    pass.may_use_tensor_cores = context_machine(self->driver.context).has_tensor_cores;
    backend_kernels(runner, self->driver.field)->run_layer_pass(runner, &pass);
    self->queued = (layer_pass){0};
}

static void queue_job(gkr_prover *self, layer_job job, cubesum_order order) {
    self->trees->jobs[self->queued.job_count++] = job;
    self->queued.fold_bits = (unsigned)max_u64(self->queued.fold_bits, job.fold.bits);
    self->queued.rounds = (unsigned)max_u64(self->queued.rounds, job.look.bits);
    self->order = order;
}

/* The tables before the bundle are the trees, each at its end. */
static void join_trees(gkr_prover *self, const round_job *first) {
    uint64_t nodes = 2 * first->step->input.rows;
    for (size_t i = 0; i < first->table; i++) {
        const driver_table *tree = &self->driver.tables[i];
        layer_job job = job_of(self, &(round_job){i, tree->next, tree->stored, .flag = first->flag});
        job.to = (fraction_store){joined_bundle(self) + FRACTION_VALUES * nodes * i, nodes};
        queue_job(self, job, tree->next->input.order);
    }
    self->queued.joins_bundle = true;
    run_pass(self, ON_DEVICE, first->step->round);
}

static void queue(void *client, const round_job *job) {
    gkr_prover *self = client;
    const table_schedule *table = table_of(self, job->table);
    if (table->number == BUNDLE_NUMBER && job->table > 0 && job->step == table->steps)
        join_trees(self, job);
    queue_job(self, job_of(self, job), job->step->input.order);
    self->queued.tree_weights = table->number == BUNDLE_NUMBER ? self->weights : NULL;
}

static void launch(void *client, const round_pass *due, uint64_t *shared_sums) {
    gkr_prover *self = client;
    self->queued.sums = shared_sums;
    run_pass(self, due->where, due->round);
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

cubesum_status gkr_open(gkr_prover *self, arena *memory, const tree_set *trees, layer_maker maker,
                        gkr_channel *to, cubesum_error *error) {
    static const round_ops ops = {queue, launch, take_sums, take_rows, flagged_error, ACTIVITY_GKR};
    const forest *shapes = trees->plan->forest;
    *self = (gkr_prover){trees, to, .maker = maker,
                         .grids = {{self->points[ON_DEVICE], 2, 0}, {self->points[ON_HOST], 2, 0}}};
    self->driver = (round_driver){trees->context, shapes->field, &ops, self, .results = trees->results};
    ARENA_TRY(self->driver.tables, memory, shapes->tree_count + 1, error);
    ARENA_TRY(self->weights, memory, FRACTION_VALUES * shapes->tree_count, error);
    ARENA_TRY(self->children, memory, CHILDREN_VALUES * shapes->tree_count, error);
    to->written = (cubesum_value *)to->proof;
    return CUBESUM_OK;
}

static void give_buffers(gkr_prover *self, driver_table *table, size_t number, unsigned children) {
    const tree_set *trees = self->trees;
    const tree_plan *tree = number == BUNDLE_NUMBER ? NULL : &trees->plan->trees[number];
    const layer_plan *layer = (tree ? tree->layers : trees->plan->bundle) + children;
    for (unsigned k = 0; k < 2; k++) {
        table->buffers[ON_DEVICE][k] = (element *)(trees->memory[ON_DEVICE] + layer->folds_at[k]);
        table->buffers[ON_HOST][k] =
            tree ? (element *)(trees->memory[ON_HOST] + tree->host_folds_at[k]) : self->children;
    }
}

static void begin_layer(gkr_prover *self, unsigned layer) {
    const field_ops *field = self->driver.field;
    const round_schedule *schedule = &self->trees->plan->layers[layer];
    element half = field->from_integer(field->info.modulus / 2 + 1);
    for (size_t i = 0; i < FRACTION_VALUES * self->channel->live_count; i++)
        self->weights[i] = i % 2 ? field->mul(self->channel->weights[i], half) : self->channel->weights[i];
    for (size_t i = 0; i < schedule->table_count; i++)
        give_buffers(self, &self->driver.tables[i], schedule->tables[i].number, layer + 1);
    driver_start(&self->driver, schedule);
    if (self->maker.make)
        self->maker.make(self->maker.user, layer + 1);
    else
        trees_rebuild(self->trees, layer + 1);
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
    return driver_advance(&self->driver, error);
}

static cubesum_status prove_layer(gkr_prover *self, cubesum_error *error) {
    gkr_channel *to = self->channel;
    CUBESUM_TRY(gkr_channel_weights(to, error));
    begin_layer(self, to->layer);
    CUBESUM_TRY(driver_advance(&self->driver, error));
    while (to->round < to->layer)
        CUBESUM_TRY(prove_round(self, error));
    for (size_t i = 0; i < to->live_count; i++) {
        /* Both numerators, and then both denominators. */
        const element *last =
            self->trees->plan->bundle ? self->children + CHILDREN_VALUES * i : self->driver.tables[i].stored;
        memcpy(to->message + CHILDREN_VALUES * i, (element[]){last[0], last[2], last[1], last[3]},
               CHILDREN_VALUES * sizeof *last);
    }
    return gkr_channel_children(to, error);
}

cubesum_status gkr_prove(gkr_prover *self, cubesum_error *error) {
    const gkr_plan *plan = self->trees->plan;
    for (size_t i = 0; i < plan->forest->tree_count; i++)
        memcpy(self->channel->message + FRACTION_VALUES * i, trees_root(self->trees, i),
               FRACTION_VALUES * sizeof(element));
    context_begin_work(self->driver.context, "adding fractions", plan->cells);
    cubesum_status status = gkr_channel_roots(self->channel, error);
    while (status == CUBESUM_OK && self->channel->layer < plan->forest->depth)
        status = prove_layer(self, error);
    return self->channel->has_exchange_failed ? comm_break_on(self->driver.context->comm, status) : status;
}
