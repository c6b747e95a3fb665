#include "gkr.h"

static void queue(void *client, const round_job *job) {
    gkr_prover *self = client;
    const step *due = job->step;
    size_t number = self->driver.schedule->tables[job->table].number;
    const tree_plan *tree = &self->trees->plan->trees[number];
    unsigned children = self->channel->layer + 1;
    shard folded = step_folded(due), rest = step_rest(due);
    bool gathers = due->fold == FOLD_GATHERED;
    layer_job *queued = &self->trees->jobs[self->queued.job_count++];
    *queued = (layer_job){.fold = shard_subcubes(due->input, due->fold_bits),
                          .look = shard_subcubes(folded, due->rounds),
                          .to = {job->out, 2 * (gathers ? folded.height : folded.rows)},
                          .place = gathers ? folded.map : (row_map){0, 1, 1},
                          .rest = rest.map,
                          .rest_variables = rest.variables,
                          .is_high = folded.order == CUBESUM_HIGH,
                          .numerator_weight = self->channel->weights[FRACTION_VALUES * job->table],
                          .half_denominator_weight = self->half_weights[job->table],
                          .saw_bad_word = job->flag};
    if (job->stored) { /* a parent's children lie side by side */
        fraction_store stored = {(element *)job->stored, 2 * due->input.rows};
        queued->from = stored_fractions(stored, due->where == ON_DEVICE ? tree->columns : 1);
        queued->children = (subcube_split){stored.rows, due->input.rows, 2, 1, 1};
    } else {
        queued->from = trees_layer(self->trees, number, children, due->where);
        queued->children = shard_subcubes(tree_nodes(tree, children, due->where), 1);
    }
    self->queued.fold_bits = (unsigned)max_u64(self->queued.fold_bits, due->fold_bits);
    self->queued.rounds = (unsigned)max_u64(self->queued.rounds, due->rounds);
}

static cubesum_order order_at(const gkr_prover *self, location where) {
    return where == ON_DEVICE ? self->channel->forest->config.order : CUBESUM_LOW;
}

static void launch(void *client, const round_pass *due, uint64_t *shared_sums) {
    gkr_prover *self = client;
    backend *runner = context_backend(self->driver.context, due->where);
    layer_pass pass = self->queued;
    element weights[1 << MAX_LAYER_ROUNDS];
    driver_fold_weights(&self->driver, weights, order_at(self, due->where), due->round - pass.fold_bits,
                        pass.fold_bits);
    pass.jobs = self->trees->jobs;
    pass.weights = weights;
    pass.point = self->channel->point + due->round + pass.rounds;
    pass.variables = self->channel->layer - due->round - pass.rounds;
    pass.sums = shared_sums;
    backend_kernels(runner, self->driver.field)->run_layer_pass(runner, &pass);
    self->queued = (layer_pass){0};
}

static void take_sums(void *client, size_t table, const step *done, const uint64_t *totals) {
    (void)table;
    gkr_prover *self = client;
    grid_take(&self->grids[done->where], self->driver.field, order_at(self, done->where), done->rounds,
              totals);
}

static void take_rows(void *client, size_t table, const step *done, element *buffer, const element *rows) {
    const gkr_prover *self = client;
    uint32_t columns = self->trees->plan->trees[self->driver.schedule->tables[table].number].columns;
    trees_take_nodes(self->driver.field, buffer, rows, step_folded(done), columns, 1);
}

static cubesum_status flagged_error(void *client, size_t table, cubesum_error *error) {
    return error_bad_word("tree", ((gkr_prover *)client)->driver.schedule->tables[table].number, error);
}

cubesum_status gkr_open(gkr_prover *self, arena *memory, const tree_set *trees, gkr_channel *to,
                        cubesum_error *error) {
    static const round_ops ops = {queue, launch, take_sums, take_rows, flagged_error, ACTIVITY_GKR};
    const forest *shapes = trees->plan->forest;
    *self =
        (gkr_prover){trees, to, .grids = {{self->points[ON_DEVICE], 2, 0}, {self->points[ON_HOST], 2, 0}}};
    self->driver = (round_driver){trees->context, shapes->field, &ops, self, .results = trees->results};
    ARENA_TRY(self->driver.tables, memory, shapes->tree_count, error);
    ARENA_TRY(self->half_weights, memory, shapes->tree_count, error);
    to->written = (cubesum_value *)to->proof;
    return CUBESUM_OK;
}

static void begin_layer(gkr_prover *self, unsigned layer) {
    const field_ops *field = self->driver.field;
    const tree_set *trees = self->trees;
    const round_schedule *schedule = &trees->plan->layers[layer];
    element half = field->from_integer(field->info.modulus / 2 + 1);
    for (size_t i = 0; i < schedule->table_count; i++) {
        const tree_plan *tree = &trees->plan->trees[schedule->tables[i].number];
        for (unsigned k = 0; k < 2; k++) {
            self->driver.tables[i].buffers[ON_DEVICE][k] =
                (element *)(trees->memory[ON_DEVICE] + tree->layers[layer + 1].folds_at[k]);
            self->driver.tables[i].buffers[ON_HOST][k] =
                (element *)(trees->memory[ON_HOST] + tree->host_folds_at[k]);
        }
        self->half_weights[i] = field->mul(self->channel->weights[FRACTION_VALUES * i + 1], half);
    }
    driver_start(&self->driver, schedule);
    trees_rebuild(trees, layer);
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
        const element *last = self->driver.tables[i].stored; /* both numerators, and then both denominators */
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
