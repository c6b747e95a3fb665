#include "batching.h"

#include "engine/math/polynomial.h"
#include "skip_round.h"

static const field_ops *field_of(const batching *self) { return self->tools->driver.field; }

static bool is_in_skip(const batching *self) { return self->tools->driver.round < self->plan->skip; }

static size_t total_at(const batching *self, unsigned rounds, unsigned fate) {
    return batching_plan_total_at(&self->plan->batching, is_in_skip(self), rounds, fate);
}

cubesum_status batching_open(batching *self, arena *memory, const batching_inputs *inputs,
                             cubesum_error *error) {
    const session_plan *plan = self->plan;
    const batching_plan *sizes = &plan->batching;
    const element *weight = inputs->weights;
    size_t most_grids = plan->claim_count;
    for (const table_prover *table = self->tables; table < self->tables + plan->table_count; table++) {
        most_grids += table->plan->term_count;
        for (size_t i = 0; i < table->plan->claim_count; i++)
            table->claims[i].scale = *weight++;
    }
    self->sum = inputs->sum;
    self->summed = ARENA_ARRAY(memory, const step *, plan->table_count);
    self->grids = ARENA_ARRAY(memory, grid_batching, most_grids);
    self->skips = ARENA_ARRAY(memory, skip_batching, plan->skip ? plan->claim_count : 0);
    self->totals = ARENA_ARRAY(
        memory, element,
        max_u64(FATES * sizes->skip_line, batching_plan_total_at(sizes, false, BATCHED_ROUNDS, FATES)));
    ARENA_TRY(self->polynomial, memory, max_u64(sizes->skip_line, sizes->line), error);
    return CUBESUM_OK;
}

uint64_t *batching_sums(const batching *self, size_t table, location where) {
    char *base =
        where == ON_HOST ? self->tools->memory[ON_HOST].buffers : (char *)self->tools->reading.results.words;
    return (uint64_t *)(base + self->plan->tables[table].sums_at[where]);
}

/* One table's step while its claims get their jobs. */
typedef struct step_batcher {
    batching *batch;
    batching_pass *pass;
    const table_prover *table;
    const step *due, *before;
    uint64_t *sums, *total;
} step_batcher;

/* Brings eq of the step before into a claim's scale. Done here, that overlaps the device's work. */
static void scale_by_eq(const step_batcher *self, claim_prover *claim) {
    const field_ops *field = field_of(self->batch);
    const step *before = self->before;
    if (before->is_skip && claim->skip_eq)
        claim->scale =
            field->mul(claim->scale, field->dot(claim->skip_eq, self->batch->tools->driver.skip_weights,
                                                power_of_two(before->rounds)));
    for (unsigned round = before->bound; !before->is_skip && round < self->due->bound; round++) {
        element z = claim->eq[bit_of_round(claim->cube->order, claim->cube->variables, round)];
        claim->scale = field->mul(claim->scale, weights_eq(field, z, self->batch->challenges[round]));
    }
}

/* The device's totals are summed over the ranks, so only one of those adds what the kernels leave out. */
static batching_job claim_job(const step_batcher *self, const claim_prover *claim) {
    const table_tools *tools = self->batch->tools;
    bool is_on_host = self->due->where == ON_HOST, keeps = !is_on_host && !claim->plan->is_expanded;
    return (batching_job){claim->scale,
                          self->sums,
                          keeps ? reading_buffer(&tools->reading, claim->plan->kept_at) : NULL,
                          self->total,
                          claim->plan->program->code.degree,
                          .has_left_out =
                              (is_on_host || tools->reading.context->comm->rank == self->due->input.owner) &&
                              !element_equal(claim->at_zero, element_zero())};
}

static void add_skip(step_batcher *self, const claim_prover *claim) {
    unsigned skip = self->due->rounds;
    skip_batching *added = &self->batch->skips[self->pass->skip_count++];
    *added =
        (skip_batching){claim_job(self, claim), .last_vertex = hypercube_last_vertex(claim->cube, skip),
                        .first_coset = claim->plan->first_coset, .coset_shift = claim->plan->coset_shift};
    if (claim->skip_eq)
        added->eq = reading_preset(&self->batch->tools->reading, claim->plan->skip_eq_at);
    if (added->job.has_left_out)
        skip_left_out(claim, added->left_out);
    self->sums += skip_words(claim->plan->cosets, skip);
}

static grid_batching *add_grid(const step_batcher *self, const claim_prover *claim, batching_job job) {
    const step *due = self->due;
    grid_batching *added = &self->batch->grids[self->pass->grid_count++];
    *added = (grid_batching){job, .rounds = due->rounds, .total_line = self->batch->plan->batching.pair_line,
                             .is_reversed = claim->cube->order == CUBESUM_HIGH};
    for (unsigned ahead = 0; ahead < due->rounds; ahead++)
        added->eq[ahead] = claim->eq[hypercube_bit(claim->cube, ahead)];
    for (unsigned corner = 0; job.has_left_out && corner < 1u << due->rounds; corner++)
        added->left_out[corner] = claim_left_out_at(claim, due->rounds, corner);
    return added;
}

/* A skip's polynomial has a line for each power of X^size. */
static kept_point point_before(const step_batcher *self, uint32_t degree) {
    const field_ops *field = field_of(self->batch);
    const step *before = self->before;
    const element *at = self->batch->challenges + before->bound;
    if (before->is_skip)
        return (kept_point){{*at, field->add(subgroup_vanishing(field, before->rounds, *at), field->one)},
                            1u << before->rounds,
                            degree};
    return (kept_point){{at[0], at[1]}, degree + 1, before->rounds > 1 ? degree + 1 : 1};
}

static void add_program(step_batcher *self, const claim_prover *claim) {
    grid_batching *added = add_grid(self, claim, claim_job(self, claim));
    added->known = table_known_points(self->table, claim, self->due);
    if (self->before && added->known == KNOWN_ONE)
        added->before = point_before(self, added->job.degree);
    self->sums += grid_words(added->job.degree, self->due->rounds);
}

static void add_products(step_batcher *self, const claim_prover *claim) {
    if (claim_job(self, claim).has_left_out)
        add_grid(self, claim,
                 (batching_job){claim->scale, .total = self->total, .degree = 1, .has_left_out = true});
    for (size_t i = 0; i < claim->plan->term_count; i++) {
        element weight = field_of(self->batch)->mul(claim->scale, claim->terms[i].coefficient);
        uint32_t degree = claim->plan->terms[i].degree;
        add_grid(self, claim, (batching_job){weight, self->sums, .total = self->total, .degree = degree});
        self->sums += grid_words(degree, self->due->rounds);
    }
}

/* Montgomery's trick: one inversion serves all jobs. */
static void invert_eqs(const field_ops *field, grid_batching *jobs, size_t count) {
    element product = field->one;
    for (grid_batching *each = jobs; each < jobs + count; each++) {
        if (each->known == KNOWN_ONE) {
            each->eq_inverse = product;
            product = field->mul(product, each->eq[0]);
        }
    }
    element inverse = field->inverse(product);
    while (count > 0) {
        grid_batching *each = &jobs[--count];
        if (each->known == KNOWN_ONE) {
            each->eq_inverse = field->mul(each->eq_inverse, inverse);
            inverse = field->mul(inverse, each->eq[0]);
        }
    }
}

static void add_claim(step_batcher *self, claim_prover *claim) {
    const step *due = self->due;
    if (self->before)
        scale_by_eq(self, claim);
    if (!due->input.is_split && due->input.rows == 0)
        return;
    if (due->is_skip)
        add_skip(self, claim);
    else if (claim->plan->is_expanded)
        add_products(self, claim);
    else
        add_program(self, claim);
}

void batching_launch(batching *self, const round_pass *pass, uint64_t *results) {
    batching_pass jobs = {self->grids, self->skips, .skip = self->plan->skip,
                          .inverses = self->tools->claims.inverses};
    for (size_t i = 0; i < self->plan->table_count; i++) {
        const table_prover *table = &self->tables[i];
        const step *due = self->tools->driver.tables[i].next;
        if (!step_is_in(due, pass) || due->batched_words == 0)
            continue;
        unsigned fate = due->bound + due->rounds == table->cube.variables ? ENDING : GOING_ON;
        step_batcher each = {self,
                             &jobs,
                             table,
                             due,
                             self->summed[i],
                             batching_sums(self, i, pass->where),
                             results + total_at(self, due->rounds, fate) * ELEMENT_LIMBS};
        for (claim_prover *claim = table->claims; claim < table->claims + table->plan->claim_count; claim++)
            add_claim(&each, claim);
        self->summed[i] = due;
    }
    invert_eqs(field_of(self), self->grids, jobs.grid_count);
    self->result_words = pass->shared_words;
    backend *runner = context_backend(self->tools->reading.context, pass->where);
    backend_kernels(runner, field_of(self))->batch_claims(runner, &jobs);
}

void batching_take_totals(batching *self, const uint64_t *totals) {
    const field_ops *field = field_of(self);
    for (size_t i = 0; i < self->result_words / ELEMENT_LIMBS; i++)
        self->totals[i] = field->add(self->totals[i], field->from_limb_sums(totals + i * ELEMENT_LIMBS));
    self->result_words = 0;
}

static void add_tables_of_one_row(batching *self) {
    const field_ops *field = field_of(self);
    for (size_t i = 0; i < self->plan->table_count; i++) {
        const table_prover *table = &self->tables[i];
        for (size_t k = 0; table->cube.variables == 0 && k < table->plan->claim_count; k++) {
            element value = claim_on_only_row(&table->claims[k], self->tools->driver.tables[i].stored,
                                              table->plan->view.next_places);
            self->ended = field->add(self->ended, field->mul(table->claims[k].scale, value));
        }
    }
}

static void add_to_polynomial(batching *self, const element *coefficients, size_t count) {
    for (size_t i = 0; i < count; i++)
        self->polynomial[i] = field_of(self)->add(self->polynomial[i], coefficients[i]);
}

bool batching_open_round(batching *self) {
    const field_ops *field = field_of(self);
    const session_plan *plan = self->plan;
    size_t count = self->coefficient_count = total_at(self, 1, 1), pair_line = plan->batching.pair_line;
    memcpy(self->polynomial, self->totals, count * sizeof(element));
    add_to_polynomial(self, self->totals + count, count);
    if (is_in_skip(self))
        return plan->has_skip_eq
                   ? element_equal(subgroup_sum(field, self->polynomial, count, plan->skip), self->sum)
                   : subgroup_is_root(field, self->polynomial, count, plan->skip);
    if (self->tools->driver.round == 0)
        add_tables_of_one_row(self);
    self->polynomial[1] = field->add(self->polynomial[1], self->ended);
    for (unsigned fate = 0; fate < FATES; fate++) { /* the second round is 0, and then 1 */
        const element *pair = self->totals + total_at(self, BATCHED_ROUNDS, fate);
        add_to_polynomial(self, pair, pair_line);
        for (size_t i = 0; i < pair_line; i++)
            add_to_polynomial(self, pair + i * pair_line, pair_line);
    }
    return element_equal(polynomial_boolean_sum(field, self->polynomial, count), self->sum);
}

/* A total of two rounds becomes one of one round. */
void batching_bind(batching *self, element challenge) {
    const field_ops *field = field_of(self);
    size_t count = self->coefficient_count, pair_line = is_in_skip(self) ? 0 : self->plan->batching.pair_line;
    self->challenges[self->tools->driver.round] = challenge;
    self->sum = polynomial_at(field, self->polynomial, count, challenge);
    self->ended = field->add(field->mul(self->ended, challenge),
                             polynomial_at(field, self->totals + ENDING * count, count, challenge));
    memset(self->totals, 0, FATES * count * sizeof(element));
    for (unsigned fate = 0; fate < FATES; fate++) {
        for (size_t i = 0; i < pair_line; i++) {
            element *line = self->totals + total_at(self, BATCHED_ROUNDS, fate) + i * pair_line;
            self->totals[fate * count + i] = polynomial_at(field, line, pair_line, challenge);
            memset(line, 0, pair_line * sizeof *line);
        }
    }
}
