#include "whir.h"

#include "engine/runtime/gather.h"

/* A level's results are its rows, and then the siblings below its tree's top. */
static size_t row_result_bytes(const lane_layout *layout, const whir_level *level) {
    return round_up(level->queries * level->row_words * layout->field->info.word_bytes, sizeof(digest));
}

static size_t query_result_bytes(const lane_layout *layout, const whir_level *level) {
    return row_result_bytes(layout, level) +
           (size_t)level->queries * (level->position_bits - TOP_BITS) * sizeof(digest);
}

/* The ranks add up the vector in equal slices. The last ones may reach into its weights, which come later. */
static uint64_t slice_rows(const lane_layout *layout, int ranks) {
    return divide_up(power_of_two(layout->lane_bits), (uint64_t)ranks);
}

void whir_plan_lay_out(whir_plan *self, size_t *block, const lane_layout *layout, const machine *rank) {
    uint64_t length = power_of_two(layout->lane_bits),
             all_slices = slice_rows(layout, rank->ranks) * (uint64_t)rank->ranks;
    bool has_rounds = whir_last_level(layout) > 0;
    self->weights_at = workspace_reserve(block, max_u64(layout->lanes, MAX_QUERIES), sizeof(element));
    self->indices_at = workspace_reserve(block, (size_t)MAX_QUERIES * MAX_POSITION_BITS, sizeof(uint32_t));
    self->eq_factors_at = workspace_reserve(block, eq_factor_entries(layout->lane_bits), sizeof(element));
    self->pairs_at[0] = workspace_reserve(block, max_u64(2 * length, all_slices), sizeof(element));
    /* These three are in use one after the other. */
    self->pairs_at[1] = self->slices_at = self->sparse_at = workspace_reserve(
        block, max_u64(has_rounds ? 2 * length : 0, rank->ranks > 1 ? all_slices : 0), sizeof(element));
    self->result_bytes = max_u64(TOP_NODES * sizeof(digest), sizeof(element) << WHIR_FINAL_BITS);
    for (unsigned i = 0; i <= whir_last_level(layout); i++) {
        whir_level level = whir_level_of(layout, i);
        if (i > 0)
            self->levels[i] = later_level_plan(block, layout, i, rank);
        self->result_bytes = max_u64(self->result_bytes, query_result_bytes(layout, &level));
    }
}

static bool shares_queries(const whir_plan *self, unsigned level) {
    return level == 0 || later_level_is_split(&self->levels[level]);
}

void whir_plan_add_cost(planner *total, const whir_plan *self, const lane_plan *lanes) {
    const lane_layout *layout = lanes->source.layout;
    int ranks = total->machine.ranks;
    size_t slice_bytes = slice_rows(layout, ranks) * sizeof(element);
    lane_plan_add_sweep(total, lanes, false);
    planner_add_exchange(total, slice_bytes * (size_t)(ranks - 1));
    planner_add_gather(total, slice_bytes);
    if (!lanes->is_kept) {
        lane_plan_add_sweep(total, lanes, false);
        total->cost.work[WORK_ENCODED_BYTES] += 2.0 * (double)(lanes->lanes * lanes->lane_bytes);
    }
    for (unsigned i = 0; i <= whir_last_level(layout); i++) {
        whir_level level = whir_level_of(layout, i);
        total->cost.work[WORK_PERMUTATIONS] += (double)power_of_two(level.work_bits);
        opener_add_collect(total, query_result_bytes(layout, &level), shares_queries(self, i));
        if (i == 0)
            continue;
        total->cost.work[WORK_PASSES] += 1 + (double)WHIR_ROUNDS / PRODUCT_PASS_ROUNDS;
        later_level_add_cost(total, &self->levels[i], layout);
    }
}

cubesum_status whir_take_memory(whir_memory *self, arena *memory, const lane_layout *layout,
                                cubesum_error *error) {
    ARENA_TRY(self->lane_weights, memory, layout->lanes, error);
    ARENA_TRY(self->trees, memory, MAX_WHIR_LEVELS, error);
    ARENA_TRY(self->siblings, memory, 1, error);
    return CUBESUM_OK;
}

typedef struct whir_prover {
    opener *shared;
    const lane_layout *layout;
    backend *main;
    const whir_plan *plan;
    whir_memory host;
    product_pair vector; /* and its weights */
    position_list positions;
} whir_prover;

static void *buffer_at(const whir_prover *self, size_t offset) { return self->shared->block + offset; }

static void *upload(const whir_prover *self, size_t offset, const void *host, size_t bytes) {
    backend_upload(self->main, buffer_at(self, offset), host, bytes);
    return buffer_at(self, offset);
}

/* Each rank adds up one slice of all ranks' vectors, and then sends that to all. */
static cubesum_status sum_over_ranks(const whir_prover *self, cubesum_error *error) {
    cubesum_context *context = self->shared->context;
    int ranks = context->comm->ranks;
    uint64_t rows = slice_rows(self->layout, ranks);
    size_t bytes = rows * sizeof(element);
    element *vector = self->vector.values, *slices = buffer_at(self, self->plan->slices_at);
    self->main->ops->clear(self->main, vector + self->vector.rows,
                           bytes * (size_t)ranks - self->vector.rows * sizeof(element));
    parcel *parcels = context_parcels(context);
    for (size_t peer = 0; peer < (size_t)ranks; peer++)
        parcels[peer] = (parcel){vector + peer * rows, bytes, slices + peer * rows, bytes};
    CUBESUM_TRY(context_exchange(context, (exchange_bounds){bytes, ranks - 1}, error));
    combine_job job = {folded_columns(slices, rows, (uint32_t)ranks), rows,
                       .out = vector + (uint64_t)context->comm->rank * rows,
                       .saw_bad_word = self->shared->results.words};
    self->shared->kernels->combine(self->main, &job);
    return context_gather(context, vector, bytes, error);
}

static cubesum_status combine_lanes(whir_prover *self, cubesum_error *error) {
    opener *shared = self->shared;
    const lane_layout *layout = self->layout;
    CUBESUM_TRY(opening_draw_lane_weights(&shared->channel, self->host.lane_weights, error));
    const element *weights =
        upload(self, self->plan->weights_at, self->host.lane_weights, layout->lanes * sizeof *weights);
    if (shared->lanes.plan->lanes == 0)
        self->main->ops->clear(self->main, self->vector.values, self->vector.rows * sizeof(element));
    for (lane_stretch stretch = {0}; lane_reader_next(&shared->lanes, &stretch);) {
        lane_sum job = {
            stretch.cells,         self->vector.rows,
            stretch.count,         weights + lanes_before_part(layout, stretch.part) + stretch.first,
            stretch.first_own > 0, self->vector.values};
        shared->kernels->sum_lanes(self->main, &job);
    }
    if (shared->context->comm->ranks > 1)
        CUBESUM_TRY(sum_over_ranks(self, error));
    eq_table_job eq = {
        upload(self, self->plan->weights_at, shared->point, layout->lane_bits * sizeof(element)),
        buffer_at(self, self->plan->eq_factors_at),
        layout->lane_bits,
        {0, 1, 1},
        self->vector.rows,
        self->vector.values + self->vector.rows};
    shared->kernels->fill_eq_table(self->main, &eq);
    return CUBESUM_OK;
}

static cubesum_status send_vector(const whir_prover *self, cubesum_error *error) {
    opener_give_values(self->shared, 0, self->vector.values, self->vector.rows);
    CUBESUM_TRY(opener_collect(self->shared, self->vector.rows * sizeof(element), false, error));
    return opening_pass_values(&self->shared->channel, opener_totals(self->shared), self->vector.rows, error);
}

/* The caller adds the columns. */
static pick_job rows_at(const whir_prover *self, const uint32_t *indices, const whir_level *level) {
    size_t word = self->layout->field->info.word_bytes, count = self->positions.count;
    return (pick_job){.picks = opener_results(self->shared),
                      .pick_pitch = level->row_words * word,
                      .indices = upload(self, self->plan->indices_at, indices, count * sizeof *indices),
                      .count = (uint32_t)count,
                      .column_count = (uint32_t)level->row_words,
                      .item_bytes = (uint32_t)word,
                      .makes_canonical = true};
}

static void pick_first_rows(const whir_prover *self, const whir_level *level) {
    opener *shared = self->shared;
    pick_job job = rows_at(self, self->positions.items, level);
    job.column_pitch = (uint64_t)job.item_bytes << level->position_bits;
    for (lane_stretch stretch = {0}; lane_reader_next(&shared->lanes, &stretch);) {
        if (!shared->lanes.plan->is_kept)
            lane_reader_encode(&shared->lanes, &stretch);
        job.columns = stretch.codewords;
        job.column_count = (uint32_t)stretch.count;
        job.picks = (char *)opener_results(shared) +
                    (lanes_before_part(self->layout, stretch.part) + stretch.first) * job.item_bytes;
        shared->kernels->pick(self->main, &job);
    }
}

static void pick_later_rows(const whir_prover *self, const later_level *level, const position_tree *tree) {
    uint32_t places[MAX_QUERIES];
    later_level_find_rows(level, tree, places, &self->positions);
    pick_job job = rows_at(self, places, &level->shape);
    job.columns = buffer_at(self, level->codewords_at);
    job.column_pitch = level->made * job.item_bytes;
    self->shared->kernels->pick(self->main, &job);
}

static cubesum_status answer_queries(whir_prover *self, unsigned number, cubesum_error *error) {
    opener *shared = self->shared;
    whir_level level = whir_level_of(self->layout, number);
    const position_tree *tree = number ? &self->host.trees[number] : &shared->committed->tree;
    const sibling_list *siblings = self->host.siblings;
    size_t siblings_at = row_result_bytes(self->layout, &level);
    CUBESUM_TRY(opening_draw_positions(&shared->channel, &self->positions, &level, error));
    if (number == 0)
        pick_first_rows(self, &level);
    else
        pick_later_rows(self, &self->plan->levels[number], tree);
    tree_find_siblings(tree, self->host.siblings, &self->positions);
    pick_job job = {
        (char *)tree->nodes,
        (char *)opener_results(shared) + siblings_at,
        0,
        sizeof(digest),
        upload(self, self->plan->indices_at, siblings->below_top, siblings->below_count * sizeof(uint32_t)),
        (uint32_t)siblings->below_count,
        1,
        .item_bytes = sizeof(digest)};
    shared->kernels->pick(self->main, &job);
    CUBESUM_TRY(opener_collect(shared, query_result_bytes(self->layout, &level),
                               shares_queries(self->plan, number), error));

    const uint8_t *rows = opener_totals(shared);
    digest *below_top = (digest *)((char *)opener_totals(shared) + siblings_at);
    CUBESUM_TRY(opening_pass_words(&shared->channel, &rows, self->positions.count * level.row_words, error));
    for (size_t i = 0; i < siblings->below_count + siblings->top_count; i++) {
        digest sibling =
            i < siblings->below_count ? below_top[i] : tree->top[siblings->in_top[i - siblings->below_count]];
        CUBESUM_TRY(opening_pass_digest(&shared->channel, &sibling, error));
    }
    return CUBESUM_OK;
}

/* The sum of weight * z^x over the positions is a transform of the weights, each at its point's exponent. */
static void weigh_queries(const whir_prover *self, unsigned position_bits) {
    element weights[MAX_QUERIES], *sparse = buffer_at(self, self->plan->sparse_at);
    uint32_t exponents[MAX_QUERIES], count = (uint32_t)self->positions.count;
    opening_draw_query_weights(&self->shared->channel, weights, count);
    for (uint32_t i = 0; i < count; i++)
        exponents[i] = reverse_bits(self->positions.items[i], position_bits);
    pick_job job = {(char *)sparse,
                    upload(self, self->plan->weights_at, weights, count * sizeof *weights),
                    0,
                    sizeof(element),
                    upload(self, self->plan->indices_at, exponents, count * sizeof *exponents),
                    count,
                    1,
                    sizeof(element),
                    .scatters = true};
    self->main->ops->clear(self->main, sparse, sizeof(element) << position_bits);
    self->shared->kernels->pick(self->main, &job);
    element one = self->layout->field->one;
    size_t bytes = sizeof(element) << position_bits;
    ntt_job transform = {{(char *)sparse, (char *)sparse, bytes, bytes, 1, position_bits, sizeof(element)},
                         .shift = one,
                         .scale = one,
                         .ratio = one};
    self->shared->kernels->transform(self->main, &transform);
    reversed_sum sum = {sparse, position_bits, self->vector.values + self->vector.rows, self->vector.rows};
    self->shared->kernels->add_reversed(self->main, &sum);
}

/* The folds go to the other pair, and back. */
static cubesum_status fold_vector(whir_prover *self, const whir_level *next, cubesum_error *error) {
    static_assert(WHIR_ROUNDS == 2 * PRODUCT_PASS_ROUNDS, "a level stores two folds");
    element challenges[PRODUCT_PASS_ROUNDS];
    opener_queue_product(self->shared, self->vector,
                         (product_step){CUBESUM_HIGH, .rounds = PRODUCT_PASS_ROUNDS});
    for (unsigned pass = 0; pass < 2; pass++) {
        CUBESUM_TRY(opener_collect(self->shared, PRODUCT_GRID_BYTES, false, error));
        CUBESUM_TRY(opener_play_product(self->shared, challenges, CUBESUM_HIGH, PRODUCT_PASS_ROUNDS,
                                        whir_bad_folds(next, pass * PRODUCT_PASS_ROUNDS), error));
        product_pair folded = {buffer_at(self, self->plan->pairs_at[!pass]),
                               self->vector.rows >> PRODUCT_PASS_ROUNDS};
        opener_queue_product(self->shared, self->vector,
                             (product_step){CUBESUM_HIGH, challenges, PRODUCT_PASS_ROUNDS,
                                            pass ? 0 : PRODUCT_PASS_ROUNDS, folded.values, folded.rows});
        self->vector = folded;
    }
    return CUBESUM_OK;
}

cubesum_status whir_prove(opener *shared, const whir_plan *plan, whir_memory memory, cubesum_error *error) {
    const lane_layout *layout = shared->layout;
    whir_prover self = {shared, layout, shared->context->main, plan, .host = memory};
    self.vector = (product_pair){buffer_at(&self, plan->pairs_at[0]), power_of_two(layout->lane_bits)};
    CUBESUM_TRY(combine_lanes(&self, error));
    unsigned last = whir_last_level(layout);
    for (unsigned number = 0; number < last; number++) {
        whir_level next = whir_level_of(layout, number + 1);
        CUBESUM_TRY(later_level_commit(&plan->levels[number + 1], shared, &memory.trees[number + 1],
                                       self.vector.values, error));
        CUBESUM_TRY(answer_queries(&self, number, error));
        weigh_queries(&self, whir_level_of(layout, number).position_bits);
        CUBESUM_TRY(fold_vector(&self, &next, error));
    }
    CUBESUM_TRY(send_vector(&self, error));
    return answer_queries(&self, last, error);
}
