#include "schedule.h"

void schedule_start(table_schedule *self, step *steps, shard rows, location where) {
    self->steps = self->end = steps;
    *steps = (step){.input = rows, .where = where, .round = NEVER};
}

static step *add_step(table_schedule *self, unsigned rounds, fold_storage fold) {
    step *added = self->end++, *next = self->end;
    added->round = added->bound ? self->first_round + added->bound : 0;
    added->buffer = fold == FOLD_GATHERED ? 0 : added->buffer;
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

void schedule_add_copy(table_schedule *self) { add_step(self, 0, FOLD_STORED); }

void schedule_gather(table_schedule *self, shard gathered, location where) {
    add_step(self, 0, FOLD_GATHERED);
    self->end->input = gathered;
    self->end->where = where;
}

void schedule_finish(table_schedule *self, unsigned rounds_per_step) {
    for (unsigned left; (left = self->end->input.variables - self->end->fold_bits) > 0;)
        schedule_add(self, min_u32(rounds_per_step, left), false);
    if (self->end->fold_bits > 0 || self->end == self->steps)
        schedule_add_copy(self);
}

double step_cells(const table_schedule *table, const step *self) {
    bool counts = self->where == ON_DEVICE && step_has_work(self);
    return counts ? (double)self->input.rows * (double)table->row_elements[ON_DEVICE] : 0;
}

void schedule_buffer_bytes(const table_schedule *self, location where, size_t bytes[2]) {
    bytes[0] = bytes[1] = 0;
    FOR_EACH_STEP(each, self)
        if (each->fold != FOLD_RECOMPUTED && each[1].where == where)
            bytes[each->buffer] = max_u64(bytes[each->buffer], each[1].input.rows);
    for (unsigned i = 0; i < 2; i++)
        if (__builtin_mul_overflow(bytes[i], self->row_elements[where] * sizeof(element), &bytes[i]))
            bytes[i] = SIZE_MAX;
}

uint64_t schedule_stream_depths(const table_schedule *self) {
    uint64_t depths = 0;
    for (const step *each = self->steps; !step_spreads_rows(each); each++) {
        depths |= each->fold == FOLD_RECOMPUTED ? 0 : power_of_two(each->bound);
        if (each->fold == FOLD_GATHERED)
            break;
    }
    return depths;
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

size_t step_result_words(const round_schedule *all, const table_schedule *table, const step *self) {
    if (self->fold == FOLD_GATHERED)
        return FLAG_WORDS + step_folded(self).height * table->row_elements[ON_DEVICE] * ELEMENT_WORDS;
    return FLAG_WORDS + (all->shares_sums ? 0 : self->sum_words);
}

/* In a round the device comes first, as it may hand tables to the host. */
static round_pass first_due(const round_schedule *self, const step *const *next) {
    round_pass first = {.round = NEVER};
    for (size_t i = 0; i < self->table_count; i++)
        if (next[i]->round < first.round || (next[i]->round == first.round && next[i]->where < first.where))
            first = (round_pass){.round = next[i]->round, .where = next[i]->where};
    return first;
}

cubesum_status schedule_passes(round_schedule *self, arena *memory, cubesum_error *error) {
    const step **next = ARENA_ARRAY(memory, const step *, self->table_count);
    if (!next)
        return OUT_OF_MEMORY(error);
    size_t step_count = 0;
    for (size_t i = 0; i < self->table_count; i++) {
        next[i] = self->tables[i].steps;
        step_count += (size_t)(self->tables[i].end - next[i]);
    }
    ARENA_TRY(self->passes, memory, min_u64(step_count, (size_t)(CUBESUM_MAX_VARIABLES + 1) * EXTRA_STEPS),
              error);
    for (round_pass pass; (pass = first_due(self, next)).round != NEVER;) {
        pass.is_replicated = true;
        for (size_t i = 0; i < self->table_count; i++) {
            if (!step_is_in(next[i], &pass))
                continue;
            size_t given = next[i]->batched_words ? next[i]->batched_words : next[i]->sum_words;
            pass.shared_words = self->shares_sums ? max_u64(pass.shared_words, given) : 0;
            pass.words += step_result_words(self, &self->tables[i], next[i]);
            pass.is_replicated &= self->tables[i].is_replicated;
            next[i]++;
        }
        pass.words += pass.shared_words;
        self->result_words = max_u64(self->result_words, pass.words);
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
        if (pass->is_replicated)
            total->cost.work[WORK_PASSES]++;
        else if (pass->where == ON_DEVICE)
            planner_add_collect(total, pass->words);
}
