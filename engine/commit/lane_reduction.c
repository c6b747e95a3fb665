#include "lane_reduction.h"

enum { TERM_BYTES = sizeof(uint64_t) * RUN_ROWS * ELEMENT_LIMBS };

static unsigned product_rounds(const lane_plan *lanes) { return lanes->source.layout->lane_bits - RUN_BITS; }

void reduction_plan_lay_out(reduction_plan *self, size_t *block, const lane_plan *lanes,
                            uint64_t stretch_lanes) {
    const lane_layout *layout = lanes->source.layout;
    unsigned bits = product_rounds(lanes), first = self->first_stored_bits;
    self->weights_at = workspace_reserve(block, KERNELS * layout->word_columns, sizeof(element));
    self->factors_at = workspace_reserve(block, self->segments.factor_count, sizeof(element));
    self->stretch_at = workspace_reserve(block, first ? stretch_lanes << bits : 0, 2 * sizeof(element));
    for (unsigned i = 0; i < 2; i++)
        self->pairs_at[i] =
            workspace_reserve(block, lanes->lanes << (bits - min_u32(bits, first + i * PRODUCT_PASS_ROUNDS)),
                              2 * sizeof(element));
    self->result_bytes = max_u64(max_u64(self->segments.term_count * TERM_BYTES, PRODUCT_GRID_BYTES),
                                 layout->lanes * sizeof(element));
}

bool reduction_plan_can_defer(const reduction_plan *self, const lane_plan *lanes) {
    unsigned later = self->first_stored_bits + PRODUCT_PASS_ROUNDS;
    return !lanes->is_kept && later <= MAX_FOLD_BITS && later < product_rounds(lanes);
}

void reduction_plan_add_cost(planner *total, const reduction_plan *self, const lane_plan *lanes) {
    for (unsigned sweep = 0; sweep < 2 + self->first_stored_bits / PRODUCT_PASS_ROUNDS; sweep++)
        lane_plan_add_sweep(total, lanes, false);
    total->cost.work[WORK_FACTORS] += 2.0 * (double)(lanes->lanes * lanes->lane_bytes) / sizeof(element);
    planner_add_collect(total, opener_words(self->segments.term_count * TERM_BYTES));
    for (unsigned bound = 0; bound < product_rounds(lanes); bound += PRODUCT_PASS_ROUNDS)
        planner_add_collect(total, opener_words(PRODUCT_GRID_BYTES));
    planner_add_collect(total, opener_words(lanes->source.layout->lanes * sizeof(element)));
}

cubesum_status reduction_take_memory(reduction_memory *self, arena *memory, const reduction_plan *plan,
                                     cubesum_error *error) {
    ARENA_TRY(self->factors, memory, plan->segments.factor_count, error);
    ARENA_TRY(self->places, memory, plan->segments.term_count, error);
    ARENA_TRY(self->sums, memory, plan->segments.term_count, error);
    ARENA_TRY(self->merged_places, memory, plan->segments.term_count, error);
    ARENA_TRY(self->of_segments, memory, plan->segments.count, error);
    ARENA_TRY(self->jobs, memory, QUEUED_JOBS, error);
    return CUBESUM_OK;
}

typedef struct reducer {
    opener *shared;
    const lane_layout *layout;
    const reduction_plan *plan;
    reduction_memory host;
    void (*run_jobs)(backend *self, const band_job *jobs, size_t count);
    size_t job_count, merged_count;
} reducer;

static void launch_jobs(reducer *self) {
    if (self->job_count > 0)
        self->run_jobs(self->shared->context->main, self->host.jobs, self->job_count);
    self->job_count = 0;
}

/* Queues the sums or the weights of all that a stretch has of a segment. */
static void queue_segment(reducer *self, const lane_stretch *stretch, size_t index, element *out) {
    const segment *part = &self->plan->segments.items[index];
    const laid_table *table = &self->layout->tables[part->table];
    if (!lanes_part_has(self->layout, stretch->part, table))
        return;
    row_map map = lanes_row_map(self->layout, stretch->part, table);
    table_band wanted = {0, table->width, row_map_below(map, part->first_run * RUN_ROWS) / RUN_ROWS,
                         min_u64(row_map_below(map, part->end_run * RUN_ROWS), table->rows) / RUN_ROWS};
    band_job job = {lane_stretch_band(stretch, self->layout, table, &wanted),
                    .has_second_weights = part->term_count > 1,
                    .factors = self->host.of_segments[index],
                    .cells = stretch->cells,
                    .sums =
                        (uint64_t *)((char *)opener_results(self->shared) + part->first_term * TERM_BYTES),
                    .out = out};
    if (job.band.runs == 0)
        return;
    job.weights = (const element(*)[KERNELS])(self->shared->block + self->plan->weights_at) +
                  table->first_word_column + wanted.first_column;
    if (part->is_regular) {
        job.factors.first = row_map_at(map, wanted.first_run * RUN_ROWS) / RUN_ROWS;
        job.factors.step = map.stride / RUN_ROWS;
    }
    for (size_t i = 0; out && i < part->term_count; i++)
        job.scales[i] = ((const element *)self->host.places)[self->host.merged_places[part->first_term + i]];
    if (self->job_count == QUEUED_JOBS)
        launch_jobs(self);
    self->host.jobs[self->job_count++] = job;
}

static void queue_segments(reducer *self, const lane_stretch *stretch, element *out) {
    for (size_t i = 0; i < self->plan->segments.count; i++)
        queue_segment(self, stretch, i, out);
    const lane_plan *lanes = self->shared->lanes.plan;
    if (!lanes->is_kept || stretch->first_own + stretch->count == lanes->lanes)
        launch_jobs(self);
}

/* Terms with the same factors of their places are one product, and most tables share theirs. */
static void merge_term(reducer *self, size_t term, const uint64_t *limb_sums) {
    enum { MOST_COMPARED = 64 };

    const field_ops *field = self->layout->field;
    element(*places)[RUN_ROWS] = self->host.places;
    size_t merged = bytes_left(self->merged_count, MOST_COMPARED);
    while (merged < self->merged_count && memcmp(places[merged], places[term], sizeof *places) != 0)
        merged++;
    if (merged == self->merged_count)
        memmove(places[self->merged_count++], places[term], sizeof *places);
    self->host.merged_places[term] = merged;
    for (element *sum = self->host.sums[merged]; sum < self->host.sums[merged] + RUN_ROWS;
         sum++, limb_sums += ELEMENT_LIMBS)
        *sum = field->add(*sum, field->from_limb_sums(limb_sums));
}

static cubesum_status sum_places(reducer *self, const opening_claims *claims, cubesum_error *error) {
    opener *shared = self->shared;
    const segment_list *segments = &self->plan->segments;
    backend *main = shared->context->main;
    element *factors = (element *)(shared->block + self->plan->factors_at);
    for (size_t i = 0; i < segments->count; i++)
        self->host.of_segments[i] =
            segment_tabulate(&segments->items[i], claims, self->host.factors, factors, self->host.places);
    backend_upload(main, factors, self->host.factors, segments->factor_count * sizeof *factors);
    backend_upload(main, shared->block + self->plan->weights_at, claims->weights,
                   self->layout->word_columns * sizeof *claims->weights);

    self->run_jobs = shared->kernels->sum_bands;
    for (lane_stretch stretch = {0}; lane_reader_next(&shared->lanes, &stretch);)
        queue_segments(self, &stretch, NULL);
    CUBESUM_TRY(opener_collect(shared, segments->term_count * TERM_BYTES, true, error));
    for (size_t i = 0; i < segments->term_count; i++)
        merge_term(self, i, (const uint64_t *)opener_totals(shared) + i * TERM_BYTES / sizeof(uint64_t));
    if (!element_equal(self->layout->field->dot((element *)self->host.sums, (element *)self->host.places,
                                                self->merged_count * RUN_ROWS),
                       shared->channel.claim))
        return error_shared(REJECTED(error, "the evaluations are not those of the committed columns"), error);
    return CUBESUM_OK;
}

/* In the end the places' factors have become one scale for each merged term, and those lie side by side. */
static cubesum_status bind_places(reducer *self, cubesum_error *error) {
    const field_ops *field = self->layout->field;
    element *sums = (element *)self->host.sums, *places = (element *)self->host.places;
    for (unsigned round = 0; round < RUN_BITS; round++) {
        size_t pairs = self->merged_count * RUN_ROWS / 2 >> round;
        element message[ROUND_MESSAGE] = {0}, *challenge = &self->shared->point[round];
        for (size_t i = 0; i < 2 * pairs; i += 2) {
            message[0] = field->add(message[0], field->mul(sums[i], places[i]));
            message[1] = field->add(message[1], field->mul(field->sub(sums[i + 1], sums[i]),
                                                           field->sub(places[i + 1], places[i])));
        }
        CUBESUM_TRY(opening_round(&self->shared->channel, challenge, message, 0, error));
        for (size_t i = 0; i < pairs; i++) {
            sums[i] = field->interpolate(sums[2 * i], sums[2 * i + 1], *challenge);
            places[i] = field->interpolate(places[2 * i], places[2 * i + 1], *challenge);
        }
    }
    return CUBESUM_OK;
}

static product_pair stored_pair(const reducer *self, unsigned which, unsigned bound) {
    const lane_plan *lanes = self->shared->lanes.plan;
    return (product_pair){(element *)(self->shared->block + self->plan->pairs_at[which]),
                          lanes->lanes << (product_rounds(lanes) - bound)};
}

/* A sweep that makes the runs' values and weights. With `so_far`, it takes that step on each stretch. */
static void fold_runs(reducer *self, const product_step *so_far) {
    opener *shared = self->shared;
    backend *main = shared->context->main;
    unsigned bits = product_rounds(shared->lanes.plan);
    run_fold job;
    weights_of_fold(self->layout->field, job.weights, CUBESUM_LOW, shared->point, RUN_BITS);
    self->run_jobs = shared->kernels->weigh_bands;
    product_pair all = stored_pair(self, 0, 0);
    for (lane_stretch stretch = {0}; lane_reader_next(&shared->lanes, &stretch);) {
        job.cells = stretch.cells;
        job.runs = stretch.count << bits;
        job.out = so_far ? (element *)(shared->block + self->plan->stretch_at)
                         : all.values + (stretch.first_own << bits);
        element *weights = job.out + (so_far ? job.runs : all.rows);
        shared->kernels->fold_runs(main, &job);
        main->ops->clear(main, weights, job.runs * sizeof *weights);
        queue_segments(self, &stretch, weights);
        if (!so_far)
            continue;
        product_step own = *so_far;
        own.out = own.out ? own.out + (stretch.first_own << (bits - own.fold_bits)) : NULL;
        opener_queue_product(shared, (product_pair){job.out, job.runs}, own);
    }
}

/* Gives the pair in the end, whose first column has the rank's lanes' values. */
static cubesum_status bind_runs(reducer *self, product_pair *pair, cubesum_error *error) {
    opener *shared = self->shared;
    element *challenges = shared->point + RUN_BITS;
    unsigned end = product_rounds(shared->lanes.plan), first = self->plan->first_stored_bits, which = 0;
    *pair = stored_pair(self, which, first);
    if (first == 0)
        fold_runs(self, NULL);
    for (unsigned bound = 0, stored = first; stored < end;) {
        product_step next = {CUBESUM_LOW, challenges, .rounds = min_u32(PRODUCT_PASS_ROUNDS, end - bound)};
        if (bound > first) {
            product_pair folded = stored_pair(self, which ^= 1, bound);
            opener_queue_product(shared, *pair,
                                 (product_step){CUBESUM_LOW, challenges + stored, bound - stored, next.rounds,
                                                folded.values, folded.rows});
            *pair = folded;
            stored = bound;
        } else if (first > 0) {
            fold_runs(self, &(product_step){CUBESUM_LOW, challenges, bound, next.rounds,
                                            bound == first ? pair->values : NULL, pair->rows});
        } else {
            opener_queue_product(shared, *pair, next);
        }
        if (next.rounds == 0)
            break;
        CUBESUM_TRY(opener_collect(shared, PRODUCT_GRID_BYTES, true, error));
        CUBESUM_TRY(opener_play_product(shared, challenges + bound, CUBESUM_LOW, next.rounds, 0, error));
        bound += next.rounds;
    }
    return CUBESUM_OK;
}

cubesum_status reduction_prove(opener *shared, const reduction_plan *plan, reduction_memory memory,
                               const opening_claims *claims, cubesum_error *error) {
    const lane_layout *layout = shared->layout;
    const lane_plan *lanes = shared->lanes.plan;
    reducer self = {shared, layout, plan, .host = memory};
    product_pair values;
    CUBESUM_TRY(sum_places(&self, claims, error));
    CUBESUM_TRY(bind_places(&self, error));
    CUBESUM_TRY(bind_runs(&self, &values, error));

    uint64_t in_slabs = (lanes->end_slab - lanes->first_slab) * layout->slab_lanes;
    opener_give_values(shared, lanes_before_part(layout, lanes->first_slab), values.values, in_slabs);
    opener_give_values(shared, lanes_before_part(layout, layout->slabs), values.values + in_slabs,
                       lanes->lanes - in_slabs);
    CUBESUM_TRY(opener_collect(shared, layout->lanes * sizeof(element), true, error));
    return opening_pass_values(&shared->channel, opener_totals(shared), layout->lanes, error);
}
