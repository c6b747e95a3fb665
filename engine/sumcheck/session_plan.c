#include "session_plan.h"

#include "pass_rules.h"

/* So much is bookkeeping, which no limit covers. */
enum { UNCOUNTED_HOST_BYTES = 8 << 20 };

/* Samples of no more than this are not worth the launches of another turn. */
enum { SMALL_TURN_BYTES = 4 << 20 };

static cubesum_status start_table(session_plan *self, const planner *for_rank, size_t index, bool has_program,
                                  cubesum_error *error) {
    table_plan *table = &self->tables[index];
    const trace_view *view = &table->view;
    unsigned variables = view->shard.variables;
    step *steps;
    ARENA_TRY(steps, for_rank->memory, variables + EXTRA_STEPS, error);
    CUBESUM_TRY(table_plan_terms(table, for_rank, self->skip, has_program, error));
    table->schedule = &self->rounds.tables[index];
    *table->schedule = (table_schedule){index, session_plan_first_round(self, variables),
                                        .row_elements = {view->width, view->width}};
    schedule_start(table->schedule, steps, view->shard, ON_DEVICE);
    return CUBESUM_OK;
}

static cubesum_status schedule_tables(session_plan *self, const planner *for_rank, cubesum_error *error) {
    bool has_program = false;
    for (size_t i = 0; i < self->table_count; i++)
        has_program |= table_plan_needs_program(&self->tables[i]);
    for (size_t i = 0; i < self->table_count; i++)
        CUBESUM_TRY(start_table(self, for_rank, i, has_program, error));
    company all = {&for_rank->machine,
                   self->table_count,
                   self->skip,
                   self->round_count,
                   self->is_batched,
                   self->is_sealed,
                   .tails.ranks = for_rank->machine.ranks};
    pass_rules_survey(&all, self->tables);
    for (size_t i = 0; i < self->table_count; i++) {
        table_plan *table = &self->tables[i];
        pass_rules_schedule(table, &all);
        FOR_EACH_STEP(each, table->schedule)
            table->skip = each->is_skip ? each : table->skip;
        self->reading.tables[i] =
            (reader_plan){table->view, .depths = schedule_stream_depths(table->schedule)};
    }
    return CUBESUM_OK;
}

/* Gathered tables pass through the host, whose memory on the CPU is the same as the device's. */
static void lay_out_host(session_plan *self, const machine *rank, size_t result_words) {
    for (size_t i = 0; i < self->table_count; i++)
        self->host_scratch_bytes = max_u64(
            self->host_scratch_bytes, table_plan_lay_out_host(&self->tables[i], rank, &self->host_bytes));
    self->host_scratch_at = workspace_reserve(&self->host_bytes, self->host_scratch_bytes, 1);
    size_t with_totals = add_bytes(self->host_bytes, result_words * sizeof(uint64_t));
    self->counted_host_bytes = rank->is_gpu ? 0 : bytes_left(with_totals, UNCOUNTED_HOST_BYTES);
}

static void lay_out_device(void *plan, table_needs *needs) {
    const session_plan *self = plan;
    table_plan *table = &self->tables[needs->table];
    table_plan_lay_out_device(table, needs);
    for (size_t i = 0; self->has_skip_eq && i < table->claim_count; i++)
        table->claims[i].skip_eq_at =
            workspace_reserve(needs->presets, power_of_two(self->skip), sizeof(element));
    if (self->is_batched)
        batching_plan_lay_out_kept(table, needs->buffers);
}

/* Gives the words of the results, with the sums behind them that are cleared along with those. */
static size_t lay_out_own_sums(session_plan *self) {
    size_t words = self->rounds.result_words;
    for (table_plan *table = self->tables; self->is_batched && table < self->tables + self->table_count;
         table++) {
        table->sums_at[ON_HOST] =
            workspace_reserve(&self->host_bytes, batching_plan_sum_words(table, ON_HOST), sizeof(uint64_t));
        table->sums_at[ON_DEVICE] = words * sizeof(uint64_t);
        words += batching_plan_sum_words(table, ON_DEVICE);
    }
    return words;
}

/* A skip's turns are longer with more memory. That may bring the workspace to 3/8 of the tables, or to what
 * an earlier part of the job has taken anyway. */
static void lengthen_turns(session_plan *self, const planner *for_rank) {
    machine rank = machine_holding(for_rank->machine, self->counted_host_bytes);
    size_t samples = 0, tables = 0;
    for (const table_plan *table = self->tables; table < self->tables + self->table_count; table++) {
        if (!table->skip || reader_streams(&self->reading.tables[table - self->tables]))
            continue;
        workspace_reserve(&samples, sample_plan_bytes(&table->samples, step_rest(table->skip).rows), 1);
        workspace_reserve(&tables, table->view.shard.rows, table->view.row_bytes);
    }
    size_t fair = max_u64(max_u64(tables / 8 * 3, bytes_left(for_rank->cost.peak_bytes, rank.held_bytes)),
                          add_bytes(self->reading.bytes - self->reading.borrowed_bytes, SMALL_TURN_BYTES));
    if (!rank.tuning.avoids_host_tail)
        reading_plan_lend(&self->reading, min_u64(samples, machine_turn_bytes(&rank)),
                          min_u64(fair, machine_budget(&rank).aim));
}

cubesum_status session_plan_make(session_plan *self, const planner *for_rank, cubesum_error *error) {
    size_t count = self->table_count;
    self->rounds = (round_schedule){ARENA_ARRAY(for_rank->memory, table_schedule, count), count,
                                    self->is_batched, .ranks = for_rank->machine.ranks};
    self->reading = (reading_plan){ARENA_ARRAY(for_rank->memory, reader_plan, count), .table_count = count};
    for (size_t i = 0; i < count; i++) {
        self->claim_count += self->tables[i].claim_count;
        self->round_count = (unsigned)max_u64(self->round_count, self->tables[i].view.shard.variables);
    }
    CUBESUM_TRY(schedule_tables(self, for_rank, error));
    if (self->is_batched)
        batching_plan_make(&self->batching, self->tables, count, self->has_skip_eq);
    CUBESUM_TRY(schedule_passes(&self->rounds, for_rank->memory, error));
    size_t result_words = lay_out_own_sums(self);
    lay_out_host(self, &for_rank->machine, result_words);
    /* A diagnosis takes a word for each table and each claim. */
    self->reading.result_words = max_u64(result_words, count + self->claim_count);
    self->reading.mail_bytes = self->rounds.mail_bytes;
    reading_plan_fit(&self->reading, machine_holding(for_rank->machine, self->counted_host_bytes),
                     lay_out_device, self);
    lengthen_turns(self, for_rank);
    for (size_t i = 0; i < count; i++)
        table_plan_settle(&self->tables[i], &self->reading, i);
    return CUBESUM_OK;
}
