#include "schedule.h"

enum {
    /* About as many field operations as the host does in the time of one more pass on a GPU. */
    TAIL_OPERATIONS = 4096,
    /* Products run in vectors there, and the interpreter does not. */
    INTERPRETER_SLOWDOWN = 2,
    /* Without terms nothing is summed, and a pass can fold many variables at once. */
    EVALUATION_ROUNDS = 4
};

void workload_add(workload_shape *work, const bytecode *code, bool has_eq) {
    unsigned factors = code->factor_count;
    work->most_factors = (unsigned)max_u64(work->most_factors, factors);
    if (factors == 0)
        work->interpreted_degree = (unsigned)max_u64(work->interpreted_degree, code->degree);
    work->needs_ordinary_cores |= factors != 2 || has_eq;
    work->row_operations +=
        (factors ? factors : INTERPRETER_SLOWDOWN * (code->length + 1ull)) * (code->degree + 1);
}

typedef struct planner {
    const table_shape *table;
    tuning overrides;
    bool has_tensor_cores;
    step *next;
    share stored;
    size_t stored_value_bytes; /* the widest */
    unsigned pending;          /* variables bound since `stored` */
    unsigned next_buffer;      /* folds alternate, as one is read while the next is written */
} planner;

/* Each further round saves a sweep but multiplies the grid, so the interpreter takes more only when told. */
static unsigned interpreted_rounds(const planner *plan, unsigned degree) {
    unsigned rounds = min_u32(plan->overrides.rounds_per_pass, MAX_INTERPRETED_ROUNDS);
    while (grid_points(degree, rounds) > MAX_INTERPRETED_POINTS)
        rounds--;
    return (unsigned)max_u64(rounds, 1);
}

/* The cost rule. A sweep costs more than the sums, so a pass takes all the rounds that its kernels can. */
static unsigned rounds_per_pass(const planner *plan, site_id site, size_t value_bytes) {
    const workload_shape *work = &plan->table->work;
    bool is_on_tensor_cores = site == SITE_MAIN && plan->has_tensor_cores;
    unsigned rounds = is_on_tensor_cores ? TENSOR_BITS(value_bytes) : EVALUATION_ROUNDS;
    if (work->most_factors > 0 && (!is_on_tensor_cores || work->needs_ordinary_cores))
        rounds = ordinary_product_rounds(work->most_factors);
    if (work->interpreted_degree > 0)
        rounds = min_u32(rounds, interpreted_rounds(plan, work->interpreted_degree));
    return plan->overrides.rounds_per_pass ? min_u32(rounds, plan->overrides.rounds_per_pass) : rounds;
}

static bool stays_on_main(const planner *plan, unsigned bound) {
    const table_shape *table = plan->table;
    if (bound == table->share.local_rounds)
        return false;
    uint64_t row_operations = max_u64(table->columns + table->work.row_operations, 1);
    return table->share.is_interleaved || plan->overrides.avoids_host_tail ||
           share_folded(table->share, bound).height > TAIL_OPERATIONS / row_operations;
}

static unsigned main_rounds(const planner *plan, unsigned bound) {
    const table_shape *table = plan->table;
    unsigned rounds = rounds_per_pass(plan, SITE_MAIN, bound ? sizeof(element) : table->widest_value_bytes);
    /* After its first, largest pass a table falls into step with the others, to share collectives. */
    if (bound > 0 && table->has_company)
        rounds -= (table->first_round + bound) % rounds;
    return min_u32(rounds, table->share.local_rounds - bound);
}

/* An early fold of base columns is as large as they are. A product kernel would rather read them again. */
static bool drops_fold(const planner *plan, unsigned rounds) {
    const table_shape *table = plan->table;
    return table->work.interpreted_degree == 0 && rounds < FEWEST_TENSOR_BITS &&
           plan->pending + rounds <= MAX_FOLD_BITS &&
           2 * sizeof(element) * table->columns > table->row_bytes << plan->pending;
}

static void add_step(planner *plan, site_id site, unsigned rounds, fold_fate fate) {
    if (fate == FOLD_GATHERED)
        plan->next_buffer = 0;
    bool suits_tensor_cores = site == SITE_MAIN && plan->has_tensor_cores && fate != FOLD_DROPPED &&
                              plan->pending >= FEWEST_TENSOR_BITS &&
                              plan->pending <= TENSOR_BITS(plan->stored_value_bytes);
    *plan->next++ =
        (step){site, plan->stored, plan->pending, rounds, fate, plan->next_buffer, suits_tensor_cores};
    if (fate != FOLD_DROPPED) {
        plan->stored = share_folded(plan->stored, plan->pending);
        plan->stored_value_bytes = sizeof(element);
        plan->pending = 0;
        plan->next_buffer ^= 1;
    }
    plan->pending += rounds;
}

unsigned schedule_table(const cubesum_context *context, step *steps, const table_shape *table) {
    planner plan = {
        .table = table,
        .overrides = context->tuning,
        .has_tensor_cores = context->main->has_tensor_cores && !context->comm->has_old_gpu &&
                            !context->tuning.avoids_tensor_cores,
        .next = steps,
        .stored = table->share,
        .stored_value_bytes = table->widest_value_bytes,
    };
    for (unsigned bound = 0, rounds; stays_on_main(&plan, bound); bound += rounds) {
        rounds = main_rounds(&plan, bound);
        bool is_dropped = plan.pending == 0 || (plan.pending == bound && drops_fold(&plan, rounds));
        add_step(&plan, SITE_MAIN, rounds, is_dropped ? FOLD_DROPPED : FOLD_KEPT);
    }
    add_step(&plan, SITE_MAIN, 0, FOLD_GATHERED);
    plan.stored = share_gathered(plan.stored);
    for (unsigned left = plan.stored.variables, rounds; left > 0; left -= rounds) {
        rounds = min_u32(rounds_per_pass(&plan, SITE_HOST, sizeof(element)), left);
        add_step(&plan, SITE_HOST, rounds, plan.pending ? FOLD_KEPT : FOLD_DROPPED);
    }
    if (plan.pending)
        add_step(&plan, SITE_HOST, 0, FOLD_KEPT);
    return (unsigned)(plan.next - steps);
}
