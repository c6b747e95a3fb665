#include "schedule.h"

enum {
    /* About as many field operations as the host does in the time of one more pass on a GPU. */
    TAIL_OPERATIONS = 2048,
    /* Without claims nothing is summed, and a pass can fold many variables at once. */
    EVALUATION_ROUNDS = 4
};

static bool all_tuned(const table_shape *table, unsigned rounds) {
    for (size_t i = 0; i < table->claim_count; i++)
        if (!is_tuned_product(&table->codes[i], rounds))
            return false;
    return true;
}

static bool grids_fit(const table_shape *table, unsigned rounds) {
    for (size_t i = 0; i < table->claim_count; i++)
        if (grid_points(table->codes[i].degree, rounds) > MAX_GRID_POINTS)
            return false;
    return true;
}

/* A second round saves a sweep, but squares the grid: that pays only where arithmetic is tuned. */
static unsigned rounds_per_pass(const table_shape *table, const tuning *overrides) {
    if (table->claim_count == 0)
        return EVALUATION_ROUNDS;
    unsigned rounds = min_u32(overrides->rounds_per_pass, MAX_PASS_ROUNDS);
    if (rounds == 0)
        return all_tuned(table, 2) ? 2 : 1;
    while (rounds > 1 && !grids_fit(table, rounds))
        rounds--;
    return rounds;
}

static unsigned rounds_before_gather(const table_shape *table, const tuning *overrides) {
    share part = table->share;
    if (part.is_interleaved || overrides->avoids_host_tail)
        return part.local_rounds;
    uint64_t row_operations = table->columns;
    for (size_t i = 0; i < table->claim_count; i++)
        row_operations += (uint64_t)(table->codes[i].length + 1) * (table->codes[i].degree + 1);
    unsigned rounds = 0;
    while (rounds < part.local_rounds &&
           share_folded(part, rounds).height > TAIL_OPERATIONS / max_u64(row_operations, 1))
        rounds++;
    return rounds;
}

/* An early fold of base columns is as large as they are. A tuned kernel would rather read them again. */
static bool drops_fold(const table_shape *table, unsigned fold_bits, unsigned rounds) {
    return table->claim_count == 1 && all_tuned(table, rounds) && fold_bits + rounds <= MAX_FOLD_BITS &&
           2 * sizeof(element) * table->columns > table->row_bytes << fold_bits;
}

typedef struct planner {
    step *next;
    share stored;
    unsigned pending;     /* variables bound since `stored` */
    unsigned next_buffer; /* folds alternate, as one is read while the next is written */
} planner;

static void add_step(planner *plan, site_id site, unsigned rounds, fold_fate fate) {
    if (fate == FOLD_GATHERED)
        plan->next_buffer = 0;
    *plan->next++ = (step){site, plan->stored, plan->pending, rounds, fate, plan->next_buffer};
    if (fate != FOLD_DROPPED) {
        plan->stored = share_folded(plan->stored, plan->pending);
        plan->pending = 0;
        plan->next_buffer ^= 1;
    }
    plan->pending += rounds;
}

unsigned schedule_table(step *steps, const table_shape *table, const tuning *overrides) {
    planner plan = {steps, table->share, 0, 0};
    unsigned usual = rounds_per_pass(table, overrides), main_rounds = rounds_before_gather(table, overrides);
    for (unsigned bound = 0, rounds; bound < main_rounds; bound += rounds) {
        /* A table that joins late falls into step with the others, so that they share their collectives. */
        rounds = min_u32(usual - (table->first_round + bound) % usual, main_rounds - bound);
        bool is_dropped = plan.pending == 0 || (plan.pending == bound && drops_fold(table, bound, rounds));
        add_step(&plan, SITE_MAIN, rounds, is_dropped ? FOLD_DROPPED : FOLD_KEPT);
    }
    add_step(&plan, SITE_MAIN, 0, FOLD_GATHERED);
    plan.stored = share_gathered(plan.stored);
    for (unsigned left = plan.stored.variables; left > 0; left--)
        add_step(&plan, SITE_HOST, 1, plan.pending ? FOLD_KEPT : FOLD_DROPPED);
    if (plan.pending)
        add_step(&plan, SITE_HOST, 0, FOLD_KEPT);
    return (unsigned)(plan.next - steps);
}
