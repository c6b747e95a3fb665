#include "skip_passes.h"

#include "skip_round.h"

/* What a turn has not yet taken of its buffer. */
typedef struct turn_space {
    char *next;
    size_t left, all;
} turn_space;

/* Lists the claims that are summed on any coset, and gives their number. */
static size_t aim_claims(const skip_turns *self) {
    table_prover *table = self->table;
    const step *skip = table->plan->skip;
    uint64_t *sums = self->sums;
    size_t count = 0;
    for (const claim_prover *claim = table->claims; claim < table->claims + table->plan->claim_count;
         claim++) {
        const claim_plan *plan = claim->plan;
        if (plan->first_coset < plan->cosets) {
            claim_pass *job = &table->jobs[count++];
            *job = table_claim_job(table, claim, skip, &plan->program->code,
                                   sums + skip_words(plan->first_coset, skip->rounds));
            job->sum.first_sample = (plan->first_coset + plan->coset_shift - table->plan->samples.first_coset)
                                    << skip->rounds;
            job->sum.samples = (plan->cosets - plan->first_coset) << skip->rounds;
        }
        sums += skip_words(plan->cosets, skip->rounds);
    }
    return count;
}

/* Each turn of a table launches its code anew, so it is not cut for the sake of the buffer's last quarter.
 * Where ranks take turns, the subcubes are whole runs or a part of one, as a chunk's are. */
static uint64_t next_subcubes(const skip_turns *self, const turn_space *space) {
    const table_plan *plan = self->table->plan;
    uint64_t left = self->whole.look.subcubes - self->next_subcube;
    if (left == 0 || plan->samples.store.points == 0)
        return 0;
    if (plan->skip->is_streamed)
        return left;
    uint64_t most = sample_plan_subcubes_within(&plan->samples, space->left);
    if (most == 0 || (most < left && space->left < space->all / 4))
        return 0;
    shard rows = plan->skip->input;
    if (self->next_subcube % rows.map.run)
        most = min_u64(most, rows.map.run - self->next_subcube % rows.map.run);
    return min_u64(left, chunk_at(rows, plan->skip->rounds, self->next_subcube, most).subcubes);
}

/* False if the table takes no part in this turn. */
static bool queue_turn(skip_turns *self, turn_space *space, extension_job *job) {
    const table_plan *plan = self->table->plan;
    reading *rows = &self->table->tools->reading;
    uint64_t subcubes = next_subcubes(self, space);
    if (subcubes == 0)
        return false;
    table_pass pass = self->whole;
    pass.samples = plan->samples.store;
    pass.samples.data = space->next;
    pass.samples.columns = reading_preset(rows, plan->sampled_columns_at);
    pass.samples.tile_bits = sample_tile_bits(subcubes);
    *job = (extension_job){.from = pass.columns,
                           .split = pass.look,
                           .first_subcube = self->next_subcube,
                           .subcubes = subcubes,
                           .first_coset = plan->samples.first_coset,
                           .to = pass.samples,
                           .selectors = pass.selectors,
                           .saw_bad_word = pass.saw_bad_word};
    pass.kind = PASS_SAMPLES;
    pass.columns = self->table->reader->unfolded;
    pass.fold = pass.look = (subcube_split){subcubes, subcubes, 1, 1, 0};
    pass.rest.first = row_map_at(pass.rest, self->next_subcube);
    pass.claim_count = aim_claims(self);
    pass.has_eq_factors = self->turns++ > 0;
    reading_queue(rows, &pass);
    self->next_subcube += subcubes;
    size_t bytes = workspace_aligned(sample_plan_bytes(&plan->samples, subcubes));
    space->next += bytes;
    space->left = bytes_left(space->left, bytes);
    return true;
}

/* A streamed table's chunk takes one turn, in a buffer of its own. */
static turn_space whole_space(const skip_turns *tables, size_t count) {
    const reading *rows = &tables->table->tools->reading;
    if (tables->table->plan->skip->is_streamed)
        return (turn_space){reading_chunk_buffer(rows, tables->table->plan->chunk_samples_at), 0, 0};
    machine rank = context_machine(rows->context);
    size_t bytes = min_u64(rows->plan->borrowed_bytes, machine_turn_bytes(&rank));
    for (const skip_turns *each = tables; each < tables + count; each++)
        bytes = max_u64(bytes, sample_plan_bytes(&each->table->plan->samples, 1));
    return (turn_space){reading_buffer(rows, rows->plan->idle_at), bytes, bytes};
}

void skip_passes_run(skip_turns *tables, extension_job *jobs, size_t count) {
    reading *rows = &tables->table->tools->reading;
    backend *main = rows->context->main;
    for (turn_space whole = whole_space(tables, count);;) {
        turn_space space = whole;
        size_t queued = 0;
        for (size_t i = 0; i < count; i++)
            queued += queue_turn(&tables[i], &space, &jobs[queued]);
        if (queued == 0)
            break;
        backend_kernels(main, tables->table->cube.field)
            ->run_turn(main, jobs, reading_take_queued(rows), queued);
    }
    /* Each turn may add as many limbs to a word as a rank's pass does. That leaves space for one rank's
     * turns, or for one turn of all ranks. */
    bool meets_other_ranks = rows->context->comm->ranks > 1 && !tables->table->tools->claims.is_batched;
    for (const skip_turns *each = tables; meets_other_ranks && each < tables + count; each++)
        if (each->turns > 1)
            driver_reduce_sums(&each->table->tools->driver, each->sums, each->table->plan->skip->sum_words);
}
