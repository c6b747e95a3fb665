#include "pass_rules.h"

#include "skip_round.h"

enum {
    /* About as many field operations as the host does in the time of one more pass on a GPU. A
     * collective takes as long again. */
    TAIL_OPERATIONS = 4096,
    /* The same for a GPU's interpreter. */
    SMALL_PASS_OPERATIONS = 1 << 27,
    /* A tail has too few rows to fill the host's vectors, and the interpreter has more to do around them. */
    INTERPRETER_SLOWDOWN = 8,
    /* Without terms nothing is summed, and a pass can fold many variables at once. */
    EVALUATION_ROUNDS = 4
};

/* What the kernels' choice depends on, over all the terms of a table's claims. */
typedef struct rules {
    table_schedule *schedule;
    const machine *rank;
    const trace_view *view;
    const company *all;
    unsigned most_factors;       /* of a product */
    unsigned interpreted_degree; /* the highest; 0 if all terms are products */
    bool needs_ordinary_cores;   /* some term is not f * g without eq */
    bool has_eq;                 /* in some claim, which may have no terms */
    bool has_slow_piece;
    uint64_t row_operations;
} rules;

static void add_term(rules *self, const bytecode *code, bool has_eq) {
    unsigned factors = code->factor_count;
    self->most_factors = (unsigned)max_u64(self->most_factors, factors);
    if (factors == 0)
        self->interpreted_degree = (unsigned)max_u64(self->interpreted_degree, code->degree);
    self->has_slow_piece |= code->longest_piece >= SLOW_PIECE;
    self->needs_ordinary_cores |= factors != 2 || has_eq;
    self->row_operations +=
        (factors ? factors : (uint64_t)INTERPRETER_SLOWDOWN * code->length) * (code->degree + 1);
}

static rules rules_of(const table_plan *table, const company *all) {
    rules self = {table->schedule, all->rank, &table->view, .all = all};
    for (const claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        self.has_eq |= claim->has_eq;
        for (size_t i = 0; i < claim->term_count; i++)
            add_term(&self, &claim->terms[i], claim->has_eq);
    }
    return self;
}

/* While one table's program needs a pass in every round, the others gain nothing from taking two at once. */
void pass_rules_survey(company *all, const table_plan *tables) {
    double operations[CUBESUM_MAX_VARIABLES] = {0};
    for (const table_plan *table = tables; table < tables + all->table_count; table++) {
        rules own = rules_of(table, all);
        shard rows = shard_gathered(table->view.shard);
        for (unsigned i = 0; own.interpreted_degree > 0 && !own.has_slow_piece && i < rows.variables; i++)
            operations[table->schedule->first_round + i] +=
                (double)shard_folded(rows, i).height * (double)(table->view.width + own.row_operations);
    }
    all->first_small_round = all->round_count;
    while (all->first_small_round > 0 && operations[all->first_small_round - 1] <= SMALL_PASS_OPERATIONS)
        all->first_small_round--;
}

static bool is_small_round(const rules *self, unsigned bound) {
    return self->rank->is_gpu && !self->has_slow_piece &&
           self->schedule->first_round + bound >= self->all->first_small_round;
}

static uint64_t rows_within(const rules *self, uint64_t operations) {
    return operations / max_u64(self->view->width + self->row_operations, 1);
}

unsigned pass_rules_tensor_bits(const trace_view *view, bool is_unfolded) {
    return TENSOR_BITS(field_value_bytes(view->trace->field, view->has_ext_columns || !is_unfolded));
}

bool pass_rules_folds_on_tensor_cores(const trace_view *view, bool is_unfolded, unsigned bits) {
    return bits >= FEWEST_TENSOR_BITS && bits <= pass_rules_tensor_bits(view, is_unfolded);
}

/* A second round multiplies a program's points. That pays while they are in the base field, and in a pass
 * that takes less time than waiting for it does; such a pass is always interpreted. */
static unsigned interpreted_rounds(const rules *self) {
    const step *next = self->schedule->end;
    if (grid_points(self->interpreted_degree, MAX_INTERPRETED_ROUNDS) > MAX_INTERPRETED_POINTS)
        return 1;
    bool is_mostly_base =
        next->bound == 0 && 2 * self->view->row_bytes <= self->view->width * sizeof(element);
    bool pays = next->where == ON_DEVICE && (is_mostly_base || is_small_round(self, next->bound));
    return pays || self->rank->tuning.rounds_per_pass ? MAX_INTERPRETED_ROUNDS : 1;
}

/* A sweep costs more than a product's sums, so a pass takes all the rounds that it can. */
static unsigned most_rounds(const rules *self) {
    const step *next = self->schedule->end;
    bool is_on_tensor_cores = next->where == ON_DEVICE && self->rank->has_tensor_cores;
    unsigned rounds =
        is_on_tensor_cores ? pass_rules_tensor_bits(self->view, next->bound == 0) : EVALUATION_ROUNDS;
    if (self->most_factors > 0 && (!is_on_tensor_cores || self->needs_ordinary_cores))
        rounds = ordinary_product_rounds(self->most_factors);
    if (self->has_eq)
        rounds = min_u32(rounds, BATCHED_ROUNDS);
    if (self->interpreted_degree > 0)
        rounds = min_u32(rounds, interpreted_rounds(self));
    return self->rank->tuning.rounds_per_pass ? min_u32(rounds, self->rank->tuning.rounds_per_pass) : rounds;
}

static unsigned device_rounds(const rules *self) {
    unsigned bound = self->schedule->end->bound, rounds = most_rounds(self);
    /* After its first, largest pass a table falls into step with the others, to share collectives. */
    if (bound > 0 && self->all->table_count > 1)
        rounds -= (self->schedule->first_round + bound) % rounds;
    return min_u32(rounds, schedule_rows(self->schedule).local_rounds);
}

/* An early fold of base columns is as large as they are, or larger. A product kernel would rather read them
 * again. A program does so only where that fold and the next would take over 1.6 times the table. */
static bool recomputes_fold(const rules *self, unsigned rounds) {
    const trace_view *view = self->view;
    const step *next = self->schedule->end;
    if (next->bound > next->fold_bits)
        return false;
    if (self->interpreted_degree > 0)
        return next->fold_bits <= MAX_INTERPRETED_ROUNDS &&
               15.0 * (double)schedule_rows(self->schedule).height * view->width * sizeof(element) >
                   16.0 * (double)view->shard.height * (double)view->row_bytes;
    return rounds < FEWEST_TENSOR_BITS && next->fold_bits + rounds <= MAX_PASS_ROUNDS &&
           2 * sizeof(element) * view->width > view->row_bytes << next->fold_bits;
}

static void add_device_steps(const rules *self) {
    table_schedule *schedule = self->schedule;
    while (schedule_rows(schedule).local_rounds > 0 &&
           (schedule->end->input.is_interleaved || !schedule_suits_host(schedule))) {
        unsigned rounds = device_rounds(self);
        schedule_add(schedule, rounds, recomputes_fold(self, rounds));
    }
}

/* A caller finds a gathered table on rank 0. */
static void hand_over(const rules *self, owner_loads *tails) {
    double work =
        (double)schedule_rows(self->schedule).height * (double)(self->view->width + self->row_operations);
    bool is_sealed = self->all->is_sealed;
    schedule_hand_over(self->schedule, is_sealed ? shard_choose_owner(tails, work) : 0, self->rank->rank,
                       is_sealed);
}

/* A table that ends between two passes of the others leaves its last fold to the second. */
static void put_off_end(const rules *self) {
    step *last = self->schedule->end - 1;
    if (self->all->reads_ends_last && step_gathers_for(last, ON_HOST) && last->fold_bits == 1 &&
        last->round < self->all->round_count && last->round > self->all->first_small_round &&
        self->rank->is_gpu)
        last->round = (unsigned)round_up(last->round, MAX_INTERPRETED_ROUNDS);
}

static uint64_t tail_rows(const rules *self) {
    if (self->rank->tuning.avoids_host_tail)
        return 0;
    return rows_within(self, (uint64_t)TAIL_OPERATIONS << (self->rank->ranks > 1));
}

/* A program on a GPU costs next to nothing in the launches that a taller table needs anyway. */
static bool rides_along(const rules *self) {
    shard rows = self->view->shard;
    return self->rank->is_gpu && self->interpreted_degree > 0 &&
           (!rows.is_split || (self->all->is_sealed && !rows.is_interleaved)) &&
           self->schedule->first_round + rows.variables < self->all->round_count;
}

/* In high order the subcubes of a short table can cross ranks. */
static void add_skip(const rules *self, owner_loads *tails, unsigned skip) {
    if (self->view->shard.local_rounds < skip)
        hand_over(self, tails);
    schedule_add(self->schedule, skip, true)->is_skip = true;
}

static size_t sum_words(const step *each, const claim_plan *claim) {
    size_t words = each->is_skip ? skip_words(claim->cosets, each->rounds) : 0;
    for (size_t i = 0; !each->is_skip && i < claim->term_count; i++)
        words += grid_words(claim->terms[i].degree, each->rounds);
    return words;
}

void pass_rules_schedule(const table_plan *table, company *all) {
    table_schedule *schedule = table->schedule;
    rules self = rules_of(table, all);
    schedule->tail_rows = rides_along(&self) ? 0 : tail_rows(&self);
    if (all->skip)
        add_skip(&self, &all->tails, all->skip);
    add_device_steps(&self);
    /* A program's rest is still too much for a host once it can no longer be split, so one rank goes on. */
    if (self.interpreted_degree > 0 && schedule_rows(schedule).variables > 0 &&
        !schedule_suits_host(schedule)) {
        hand_over(&self, &all->tails);
        add_device_steps(&self);
    }
    schedule_gather(schedule, shard_gathered(schedule_rows(schedule)), ON_HOST);
    schedule_finish(schedule, most_rounds(&self));
    put_off_end(&self);
    FOR_EACH_STEP(each, schedule)
        for (size_t i = 0; i < table->claim_count; i++)
            each->sum_words += sum_words(each, &table->claims[i]);
}
