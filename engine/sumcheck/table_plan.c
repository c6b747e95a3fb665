#include "table_plan.h"

#include "engine/air/terms.h"

/* Up to about so many rows, a product's launch takes longer than its sums. */
enum { FEW_PRODUCT_ROWS = 1 << 18 };

bool table_plan_needs_program(const table_plan *self) {
    for (const claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++)
        if (!terms_are_products(claim->program, claim->is_zero))
            return true;
    return false;
}

/* A zerocheck vanishes on the subgroup, and is summed there only if no later pass would show a false row. Any
 * cosets will do for another claim, so it takes the zerocheck's if those are enough. */
static void choose_cosets(table_plan *self, unsigned skip) {
    unsigned zero_cosets = 0, other_cosets = 0;
    for (claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++) {
        claim->first_coset = claim->is_zero && self->view.shard.variables > skip;
        claim->cosets = claim->program->code.degree;
        unsigned *most = claim->first_coset ? &zero_cosets : &other_cosets;
        *most = (unsigned)max_u64(*most, claim->cosets);
    }
    for (claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++)
        claim->coset_shift = !claim->first_coset && other_cosets < zero_cosets;
}

/* On a GPU each product is a launch, while programs share theirs. */
cubesum_status table_plan_terms(table_plan *self, const planner *for_rank, unsigned skip, bool has_program,
                                cubesum_error *error) {
    bool joins_programs =
        for_rank->machine.is_gpu && has_program &&
        (self->view.shard.height >> skip <= FEW_PRODUCT_ROWS || table_plan_needs_program(self));
    choose_cosets(self, skip);
    for (claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++) {
        const cubesum_program *program = claim->program;
        claim->is_expanded = !for_rank->machine.tuning.avoids_tuned_kernels && !joins_programs &&
                             terms_are_products(program, claim->is_zero);
        claim->terms = &program->code;
        self->term_count += claim->term_count = claim->is_expanded ? program->product_count : 1;
        if (!claim->is_expanded)
            continue;
        term products[MAX_CLAIM_TERMS];
        bytecode *codes = ARENA_ARRAY(for_rank->memory, bytecode, claim->term_count);
        if (!(claim->terms = codes))
            return OUT_OF_MEMORY(error);
        terms_expand(program, products, NULL, self->view.types, self->view.next_places);
        for (size_t i = 0; i < claim->term_count; i++)
            codes[i] = products[i].code;
    }
    return skip ? sample_plan_make(&self->samples, for_rank->memory, &self->view, self->claims,
                                   self->claim_count, skip, error)
                : CUBESUM_OK;
}

/* Reserves the claims' eq factors for the steps at a location, and gives the scratch that those need. */
static uint64_t lay_out_claims(table_plan *self, const table_schedule *steps, const machine *rank,
                               location where, size_t *block, uint64_t chunk_rows) {
    uint64_t subcubes = 0, eq_entries = 0, scratch_bytes = 0;
    FOR_EACH_STEP(each, steps) {
        shard rest = step_rest(each);
        if (each->is_streamed && each->fold == FOLD_RECOMPUTED)
            rest.rows = min_u64(rest.rows, chunk_rows >> (each->bound + each->rounds));
        subcubes = max_u64(subcubes, each->where == where ? rest.rows : 0);
        if (each->where == where && each->rounds > 0)
            eq_entries = max_u64(eq_entries, eq_factor_entries(rest.variables));
    }
    for (claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++) {
        claim->eq_factors_at[where] =
            workspace_reserve(block, claim->has_eq ? eq_entries : 0, sizeof(element));
        /* A skip interprets a claim, and a diagnosis a zerocheck, whatever its terms are. */
        if (self->skip || claim->is_zero || !claim->is_expanded)
            scratch_bytes =
                max_u64(scratch_bytes, machine_scratch_bytes(rank, where, &claim->program->code, subcubes));
    }
    return scratch_bytes;
}

uint64_t table_plan_lay_out_host(table_plan *self, const machine *rank, size_t *block) {
    size_t bytes[2] = {0};
    schedule_raise_buffer_bytes(self->schedule, ON_HOST, bytes);
    for (unsigned i = 0; i < 2; i++)
        self->buffers_at[ON_HOST][i] = workspace_reserve(block, bytes[i], 1);
    return lay_out_claims(self, self->schedule, rank, ON_HOST, block, 0);
}

/* Until the skip is over, the samples of all resident tables borrow the buffers of their first folds. */
static bool lends_first_buffer(const table_plan *self) { return self->skip == self->schedule->steps; }

static void lay_out_samples(table_plan *self, table_needs *needs, bool is_streamed, size_t first_bytes) {
    self->sampled_columns_at =
        workspace_reserve(needs->presets, self->samples.store.count, sizeof(sampled_column));
    size_t least =
        sample_plan_bytes(&self->samples, is_streamed ? needs->stream.chunk_rows >> self->skip->rounds : 1);
    if (is_streamed)
        self->chunk_samples_at = workspace_reserve(&needs->chunk, least, 1);
    else if (self->skip->input.rows > 0)
        workspace_reserve(needs->idle, bytes_left(least, lends_first_buffer(self) ? first_bytes : 0), 1);
}

/* Those of a chunk's first sweep, and of its second. */
static void lay_out_chunk_folds(table_plan *self, table_needs *needs) {
    unsigned skip = self->skip ? self->skip->rounds : 0;
    unsigned bits[] = {skip ? skip : min_u32(self->schedule->steps->rounds, FEWEST_TENSOR_BITS),
                       (skip ? skip : FEWEST_TENSOR_BITS) + 1};
    for (unsigned i = 0; i < 2; i++)
        self->chunk_folds_at[i] = workspace_reserve(&needs->chunk, needs->stream.chunk_rows >> bits[i],
                                                    self->view.width * sizeof(element));
}

void table_plan_lay_out_device(table_plan *self, table_needs *needs) {
    step steps[CUBESUM_MAX_VARIABLES + EXTRA_STEPS];
    table_schedule tried = *self->schedule;
    if (needs->stream.chunk_rows) {
        size_t count = (size_t)(tried.end - tried.steps);
        tried.steps = memcpy(steps, tried.steps, (count + 1) * sizeof *steps);
        tried.end = steps + count;
        schedule_stream(&tried, needs->stream.depth);
    }
    size_t bytes[2] = {0};
    schedule_raise_buffer_bytes(&tried, ON_DEVICE, bytes);
    if (needs->stream.depth > 0)
        lay_out_chunk_folds(self, needs);
    if (self->skip)
        lay_out_samples(self, needs, tried.steps[self->skip - self->schedule->steps].is_streamed, bytes[0]);
    self->buffers_at[ON_DEVICE][0] =
        workspace_reserve(lends_first_buffer(self) ? needs->idle : needs->buffers, bytes[0], 1);
    self->patterns_at = workspace_reserve(needs->presets, patterns_bytes(&self->view.patterns), 1);
    needs->spare_bytes = bytes[1];
    needs->scratch_bytes =
        lay_out_claims(self, &tried, needs->rank, ON_DEVICE, needs->buffers, needs->stream.chunk_rows);
    for (claim_plan *claim = self->claims; claim < self->claims + self->claim_count; claim++) {
        claim->constants_at =
            workspace_reserve(needs->presets, program_constant_count(claim->program), sizeof(element));
        claim->eq_at = workspace_reserve(needs->presets, claim->has_eq ? self->view.shard.variables : 0,
                                         sizeof(element));
    }
}

void table_plan_settle(table_plan *self, const reading_plan *reading, size_t index) {
    const reader_plan *read = &reading->tables[index];
    self->buffers_at[ON_DEVICE][0] += lends_first_buffer(self) ? reading->idle_at : 0;
    self->buffers_at[ON_DEVICE][1] = read->spare_at;
    if (reader_streams(read))
        schedule_stream(self->schedule, read->stream.depth);
}
