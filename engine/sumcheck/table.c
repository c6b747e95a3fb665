#include "table.h"

#include "pass_rules.h"
#include "skip_round.h"

cubesum_status table_open(table_prover *self, arena *memory, const claim_inputs *inputs,
                          cubesum_error *error) {
    const table_plan *plan = self->plan;
    reading *rows = &self->tools->reading;
    self->cube = view_hypercube(&plan->view);
    self->patterns = (row_pattern *)(rows->presets + plan->patterns_at);
    patterns_start(&plan->view.patterns, self->patterns);
    unsigned most_rounds = 0;
    FOR_EACH_STEP(each, plan->schedule)
        most_rounds = (unsigned)max_u64(most_rounds, each->is_skip ? 0 : each->rounds);
    for (size_t i = 0; i < plan->claim_count; i++) {
        self->claims[i] = (claim_prover){&plan->claims[i], &self->tools->claims, .cube = &self->cube,
                                         .patterns = self->patterns};
        CUBESUM_TRY(claim_open(&self->claims[i], memory, &inputs[plan->claims[i].number], &plan->view,
                               most_rounds, error));
    }
    if (plan->skip)
        memcpy(rows->presets + plan->sampled_columns_at, plan->samples.store.columns,
               plan->samples.store.count * sizeof(sampled_column));
    self->jobs = ARENA_ARRAY(memory, claim_pass, max_u64(plan->term_count, plan->claim_count));
    return self->jobs ? CUBESUM_OK : OUT_OF_MEMORY(error);
}

column_set table_columns(const table_prover *self, const step *due, const element *stored) {
    return stored ? folded_columns(stored, due->input.rows, self->plan->view.width) : self->reader->unfolded;
}

void table_set_fold(const table_prover *self, table_pass *pass, element *weights, shard rows, unsigned first,
                    unsigned bits) {
    driver_fold_weights(&self->tools->driver, weights, rows.order, self->plan->schedule->first_round + first,
                        bits);
    pass->weights = weights;
    pass->fold = shard_subcubes(rows, bits);
    pass->folds_on_tensor_cores =
        pass->out && self->tools->has_tensor_cores &&
        pass_rules_folds_on_tensor_cores(&self->plan->view, pass->columns.list != NULL, bits);
}

/* A batched claim's running sum stays on the device, and each rank has its own part of it. */
known_points table_known_points(const table_prover *self, const claim_prover *claim, const step *due) {
    bool has_moved =
        due->where == ON_HOST || (due > self->plan->schedule->steps && step_joins_ranks(due - 1));
    bool sums_all = due->is_skip || (self->tools->claims.is_batched && has_moved);
    return sums_all ? KNOWN_NONE : claim_known_points(claim, due->rounds);
}

claim_pass table_claim_job(const table_prover *self, const claim_prover *claim, const step *due,
                           const bytecode *code, uint64_t *sums) {
    const location_memory *memory = &self->tools->memory[due->where];
    const element *eq = (const element *)(memory->presets + claim->plan->eq_at);
    unsigned first_rest_bit = due->input.order == CUBESUM_LOW ? due->bound + due->rounds : 0;
    return (claim_pass){
        *code, (const element *)(memory->presets + claim->plan->constants_at),
        .sum = {.at_zero = claim->at_zero,
                .known = table_known_points(self, claim, due),
                .eq_point = claim->eq ? eq + first_rest_bit : NULL,
                .eq_factors = (element *)(memory->buffers + claim->plan->eq_factors_at[due->where]),
                .sums = sums}};
}

static size_t aim_terms(table_prover *self, const step *due, uint64_t *sums) {
    size_t count = 0;
    for (const claim_prover *claim = self->claims; claim < self->claims + self->plan->claim_count; claim++) {
        for (const bytecode *code = claim->plan->terms; code < claim->plan->terms + claim->plan->term_count;
             code++) {
            self->jobs[count++] = table_claim_job(self, claim, due, code, sums);
            sums += grid_words(code->degree, due->rounds);
        }
    }
    return count;
}

/* The host folds the patterns, so the device gets them anew for each step. */
static selector_set selectors_of_step(const table_prover *self, const step *due) {
    const table_plan *plan = self->plan;
    void *patterns = (char *)self->tools->memory[due->where].presets + plan->patterns_at;
    if (due->where == ON_DEVICE && due->rounds > 0 && self->cube.bound > 0 && plan->view.patterns.count > 0)
        backend_upload(self->tools->reading.context->main, patterns, self->patterns,
                       patterns_bytes(&plan->view.patterns));
    return view_selectors(&plan->view, &self->cube, step_folded(due), patterns);
}

table_pass table_step_pass(table_prover *self, const round_job *job) {
    const step *due = job->step;
    const location_memory *memory = &self->tools->memory[due->where];
    shard folded = step_folded(due), rest = step_rest(due);
    bool gathers = due->fold == FOLD_GATHERED;
    table_pass pass = {.kind = PASS_ROUNDS,
                       .columns = table_columns(self, due, job->stored),
                       .fold = shard_subcubes(due->input, due->fold_bits),
                       .out = gathers ? job->out + folded.map.first : job->out,
                       .out_pitch = gathers ? folded.height : folded.rows,
                       .look = shard_subcubes(folded, due->rounds),
                       .rest = rest.map,
                       .rest_variables = rest.variables,
                       .next_places = (const uint32_t *)(memory->presets + self->reader->plan->places_at),
                       .claims = self->jobs,
                       .claim_count = due->rounds > 0 && !due->is_skip ? aim_terms(self, due, job->sums) : 0,
                       .always_runs_compiled = self->tools->reading.context->tuning.always_runs_compiled,
                       .saw_bad_word = job->flag,
                       .scratch = memory->scratch,
                       .scratch_bytes = memory->scratch_bytes};
    if (self->plan->view.has_selectors)
        pass.selectors = selectors_of_step(self, due);
    if (!due->is_streamed)
        table_set_fold(self, &pass, self->weights, due->input, due->bound - due->fold_bits, due->fold_bits);
    pass.folds_on_tensor_cores &= due->where == ON_DEVICE;
    return pass;
}

void table_take_sums(table_prover *self, const step *done, const uint64_t *totals) {
    for (claim_prover *claim = self->claims; claim < self->claims + self->plan->claim_count; claim++)
        totals = done->is_skip ? skip_take_sums(claim, totals) : claim_take_sums(claim, done->rounds, totals);
}

static bool is_in_skip(const table_prover *self) { return self->plan->skip && self->cube.bound == 0; }

bool table_open_round(table_prover *self, const element *stored) {
    bool holds = true;
    for (claim_prover *claim = self->claims; claim < self->claims + self->plan->claim_count; claim++)
        holds &= is_in_skip(self) ? skip_open_round(claim)
                                  : claim_open_round(claim, stored, self->plan->view.next_places);
    return holds;
}

void table_bind(table_prover *self, element challenge) {
    bool is_skip = is_in_skip(self);
    uint32_t patterns = self->plan->view.patterns.count;
    if (is_skip) {
        const element *weights = self->tools->driver.skip_weights;
        patterns_bind_skip(self->patterns, patterns, &self->cube, weights, self->plan->skip->rounds);
        hypercube_bind_skip(&self->cube, weights, self->plan->skip->rounds);
    }
    for (size_t i = 0; !self->tools->claims.is_batched && i < self->plan->claim_count; i++)
        (is_skip ? skip_bind : claim_bind)(&self->claims[i], challenge);
    if (!is_skip) {
        patterns_bind(self->patterns, patterns, &self->cube, challenge);
        hypercube_bind(&self->cube, challenge);
    }
}
