#include "batching_plan.h"

static void fit_claim(batching_plan *self, const step *each, const claim_plan *claim, bool has_skip_eq) {
    size_t degree = claim->program->code.degree;
    if (each->is_skip) {
        self->skip_line =
            max_u64(self->skip_line, (degree + has_skip_eq) * (power_of_two(each->rounds) - 1) + 1);
        return;
    }
    self->line = max_u64(self->line, degree + 2);
    if (each->rounds < BATCHED_ROUNDS)
        return;
    /* Products may have a far lower degree than their claim as it is written. */
    self->pair_line = max_u64(self->pair_line, 3);
    for (size_t i = 0; i < claim->term_count; i++)
        self->pair_line = max_u64(self->pair_line, claim->terms[i].degree + 2);
}

void batching_plan_make(batching_plan *self, table_plan *tables, size_t table_count, bool has_skip_eq) {
    *self = (batching_plan){.line = 2};
    for (const table_plan *table = tables; table < tables + table_count; table++)
        FOR_EACH_STEP(each, table->schedule)
            for (size_t i = 0; i < table->claim_count; i++)
                fit_claim(self, each, &table->claims[i], has_skip_eq);
    for (const table_plan *table = tables; table < tables + table_count; table++)
        FOR_EACH_STEP(each, table->schedule)
            if (each->rounds > 0 && table->claim_count > 0)
                each->batched_words =
                    batching_plan_total_at(self, each->is_skip, each->rounds, FATES) * ELEMENT_LIMBS;
}

size_t batching_plan_sum_words(const table_plan *table, location where) {
    size_t words = 0;
    FOR_EACH_STEP(each, table->schedule)
        words = max_u64(words, each->where == where ? each->sum_words : 0);
    return words;
}

void batching_plan_lay_out_kept(table_plan *table, size_t *block) {
    for (claim_plan *claim = table->claims; claim < table->claims + table->claim_count; claim++) {
        size_t degree = claim->program->code.degree, count = 0;
        FOR_EACH_STEP(each, table->schedule)
            if (each->where == ON_DEVICE && !claim->is_expanded)
                count = max_u64(count,
                                each->is_skip ? degree << each->rounds : grid_points(degree, each->rounds));
        claim->kept_at = workspace_reserve(block, count, sizeof(element));
    }
}
