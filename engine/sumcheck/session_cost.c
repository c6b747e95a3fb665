/* The work in each step of a session's schedule. */
#include "session_plan.h"

/* The host batches so many claims in the time of one that it takes by itself. */
enum { BATCHED_AT_ONCE = 8 };

/* A value in the base field takes about a quarter of the time of one in the extension. */
static void add_terms(double *work, const table_plan *table, const step *each) {
    for (const claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        for (const bytecode *code = claim->terms; code < claim->terms + claim->term_count; code++) {
            double points = (double)step_rest(each).rows * grid_points(code->degree, each->rounds);
            bool is_base = each->bound == 0 && code->level != BASE_NEVER;
            if (!is_product(code))
                work[WORK_INSTRUCTIONS] += points * code->length / (is_base ? 4 : 1);
            else if (each->rounds < FEWEST_TENSOR_BITS)
                work[WORK_FACTORS] += points * code->factor_count;
        }
    }
}

/* Each coset's samples are written once and read once. */
static void add_skip(double *work, const table_plan *table, const step *each) {
    double rows = (double)each->input.rows;
    unsigned most_cosets = 0;
    for (const claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        const bytecode *code = &claim->program->code;
        unsigned cosets = claim->cosets - claim->first_coset;
        work[WORK_INSTRUCTIONS] += rows * cosets * code->length / (code->level == BASE_NEVER ? 1 : 4);
        most_cosets = (unsigned)max_u64(most_cosets, cosets);
    }
    work[WORK_SWEPT_BYTES] += 2 * rows * most_cosets * (double)table->view.row_bytes;
}

static void add_step(planner *total, const table_plan *table, const step *each) {
    double *work = total->cost.work, folded_row_bytes = (double)table->view.width * sizeof(element);
    bool is_unfolded = each->bound == each->fold_bits;
    work[WORK_SWEPT_BYTES] +=
        (double)each->input.rows * (is_unfolded ? (double)table->view.row_bytes : folded_row_bytes);
    if (each->fold == FOLD_STORED)
        work[WORK_SWEPT_BYTES] += 2 * (double)step_folded(each).rows * folded_row_bytes;
    if (each->is_streamed)
        trace_add_cost(total, table->view.trace, true);
    if (each->rounds > 0)
        (each->is_skip ? add_skip : add_terms)(work, table, each);
}

void session_cost_add(planner *total, const session_plan *self) {
    planner_add_memory(total, add_bytes(self->reading.bytes, self->counted_host_bytes));
    reading_plan_add_cost(total, &self->reading);
    schedule_add_cost(total, &self->rounds);
    for (const table_plan *table = self->tables; table < self->tables + self->table_count; table++) {
        double messages = (double)table->claim_count * table->view.shard.variables;
        total->cost.work[WORK_MESSAGES] += self->is_batched ? messages / BATCHED_AT_ONCE : messages;
        total->cost.work[WORK_COLUMNS] += table->view.width;
        FOR_EACH_STEP(each, table->schedule)
            if (each->where == ON_DEVICE && step_has_work(each))
                add_step(total, table, each);
    }
}
