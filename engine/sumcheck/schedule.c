#include "schedule.h"

#include "engine/runtime/gather.h"

void schedule_start(table_schedule *self, step *steps, shard rows, location where) {
    self->steps = self->end = steps;
    *steps = (step){.input = rows, .where = where, .round = NEVER};
}

static step *add_step(table_schedule *self, unsigned rounds, fold_storage fold) {
    step *added = self->end++, *next = self->end;
    added->round = added->bound ? self->first_round + added->bound : 0;
    added->buffer = fold >= FOLD_GATHERED ? 0 : added->buffer;
    *next = *added;
    added->rounds = rounds;
    added->fold = fold;
    if (fold != FOLD_RECOMPUTED) {
        next->input = step_folded(added);
        next->fold_bits = 0;
        next->buffer ^= 1;
    }
    next->round = NEVER;
    next->bound += rounds;
    next->fold_bits += rounds;
    return added;
}

step *schedule_add(table_schedule *self, unsigned rounds, bool recomputes) {
    return add_step(self, rounds, recomputes || self->end->fold_bits == 0 ? FOLD_RECOMPUTED : FOLD_STORED);
}

void schedule_gather(table_schedule *self, shard gathered, location where) {
    add_step(self, 0, FOLD_GATHERED);
    self->end->input = gathered;
    self->end->where = where;
}

static bool can_ride(const table_schedule *self) {
    if (self->end == self->steps)
        return false;
    const step *last = self->end - 1;
    return last->fold == FOLD_STORED && !last->input.is_interleaved &&
           step_gathered_words(self, last) * sizeof(uint64_t) <= RIDING_GATHER_BYTES;
}

void schedule_hand_over(table_schedule *self, int owner, int rank, bool may_ride) {
    if (may_ride && can_ride(self))
        self->end[-1].fold = FOLD_GATHERED;
    else
        add_step(self, 0, FOLD_SENT);
    self->end->input = shard_placed(self->end->input, owner, rank);
}

void schedule_finish(table_schedule *self, unsigned rounds_per_step) {
    for (unsigned left; (left = self->end->input.variables - self->end->fold_bits) > 0;)
        schedule_add(self, min_u32(rounds_per_step, left), false);
    if (self->end->fold_bits > 0 || self->end == self->steps)
        add_step(self, 0, FOLD_STORED);
}

double step_cells(const table_schedule *table, const step *self) {
    bool counts = self->where == ON_DEVICE && step_has_work(self);
    return counts ? (double)self->input.rows * (double)table->row_elements[ON_DEVICE] : 0;
}

void schedule_raise_buffer_bytes(const table_schedule *self, location where, size_t bytes[2]) {
    size_t row_bytes = self->row_elements[where] * sizeof(element);
    FOR_EACH_STEP(each, self) {
        if (each->fold == FOLD_RECOMPUTED || each[1].where != where)
            continue;
        size_t fold_bytes;
        if (__builtin_mul_overflow(each[1].input.rows, row_bytes, &fold_bytes))
            fold_bytes = SIZE_MAX;
        bytes[each->buffer] = max_u64(bytes[each->buffer], fold_bytes);
    }
}

uint64_t schedule_stream_depths(const table_schedule *self) {
    uint64_t depths = 0;
    for (const step *each = self->steps;; each++) {
        depths |= each->fold == FOLD_RECOMPUTED ? 0 : power_of_two(each->bound);
        if (step_joins_ranks(each))
            return depths;
    }
}

void schedule_stream(table_schedule *self, unsigned depth) {
    for (step *each = self->steps;; each++) {
        each->is_streamed = true;
        each->input = self->steps->input;
        each->fold_bits = each->bound;
        if (each->bound == depth && each->fold != FOLD_RECOMPUTED)
            return;
        each->fold = FOLD_RECOMPUTED;
    }
}

/* In a round, sending comes first, and then the device, as each may hand tables to the next. */
static unsigned place_in_round(const step *self) { return self->fold == FOLD_SENT ? 0 : 1 + self->where; }

static round_pass first_due(const round_schedule *self, step *const *next) {
    const step *first = next[0];
    for (size_t i = 1; i < self->table_count; i++)
        if (next[i]->round < first->round ||
            (next[i]->round == first->round && place_in_round(next[i]) < place_in_round(first)))
            first = next[i];
    return (round_pass){first->round, first->where, .sends = first->fold == FOLD_SENT, .is_replicated = true};
}

static void add_results(const round_schedule *self, round_pass *pass, const table_schedule *table,
                        step *due) {
    size_t given = due->batched_words ? due->batched_words : due->sum_words;
    pass->shared_words = self->shares_sums ? max_u64(pass->shared_words, given) : 0;
    pass->is_replicated &= table->is_replicated;
    due->results_at = pass->words;
    pass->words += FLAG_WORDS + step_own_sum_words(self, due);
    if (due->fold == FOLD_GATHERED)
        *(due[1].where == ON_HOST ? &pass->words : &pass->kept_words) += step_gathered_words(table, due);
}

/* Gives the bytes that the rank sends and receives. */
static size_t add_mail(const round_schedule *self, round_pass *pass, const table_schedule *table,
                       const step *due) {
    size_t row_bytes = schedule_row_bytes(table), own = step_folded(due).rows * row_bytes;
    pass->bounds.longest += shard_most_rows(table->steps->input, due->bound, self->ranks) * row_bytes;
    pass->bounds.peers = self->ranks - 1;
    pass->sent_bytes += due[1].input.rows > 0 ? 0 : own;
    return own + due[1].input.rows * row_bytes;
}

cubesum_status schedule_passes(round_schedule *self, arena *memory, cubesum_error *error) {
    step **next = ARENA_ARRAY(memory, step *, self->table_count);
    if (!next)
        return OUT_OF_MEMORY(error);
    size_t step_count = 0;
    for (size_t i = 0; i < self->table_count; i++) {
        next[i] = self->tables[i].steps;
        step_count += (size_t)(self->tables[i].end - next[i]);
    }
    ARENA_TRY(self->passes, memory, min_u64(step_count, (size_t)(CUBESUM_MAX_VARIABLES + 1) * EXTRA_STEPS),
              error);
    for (round_pass pass; step_count > 0 && (pass = first_due(self, next)).round != NEVER;) {
        size_t mail_bytes = 0;
        for (size_t i = 0; i < self->table_count; i++) {
            if (!step_is_in(next[i], &pass))
                continue;
            if (pass.sends)
                mail_bytes += add_mail(self, &pass, &self->tables[i], next[i]);
            else
                add_results(self, &pass, &self->tables[i], next[i]);
            next[i]++;
        }
        pass.words += pass.shared_words;
        self->result_words = max_u64(self->result_words, pass.words + pass.kept_words);
        self->mail_bytes = max_u64(self->mail_bytes, mail_bytes);
        self->passes[self->pass_count++] = pass;
    }
    return CUBESUM_OK;
}

double schedule_cells(const round_schedule *self) {
    double cells = 0;
    for (const table_schedule *table = self->tables; table < self->tables + self->table_count; table++)
        FOR_EACH_STEP(each, table)
            cells += step_cells(table, each);
    return cells;
}

void schedule_add_cost(planner *total, const round_schedule *self) {
    for (const round_pass *pass = self->passes; pass < self->passes + self->pass_count; pass++)
        if (pass->sends)
            planner_add_exchange(total, pass->sent_bytes);
        else if (pass->is_replicated)
            total->cost.work[WORK_PASSES]++;
        else if (pass->where == ON_DEVICE)
            planner_add_collect(total, pass->words + pass->kept_words);
}
