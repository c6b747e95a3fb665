/* What a batched session's passes give, and where its claims' own sums lie. */
#pragma once

#include "table_plan.h"

/* The claims add to totals by the rounds of their step. Tables that end with it have totals of their own. */
enum { GOING_ON, ENDING, FATES };

/* How many coefficients a total has: of a skip, of one round, and on each axis of two rounds. */
typedef struct batching_plan {
    size_t skip_line, line, pair_line;
} batching_plan;

/* Where a total begins among a pass's coefficients. A skip's lie as those of one round do. */
static inline size_t batching_plan_total_at(const batching_plan *self, bool is_skip, unsigned rounds,
                                            unsigned fate) {
    if (is_skip || rounds == 1)
        return fate * (is_skip ? self->skip_line : self->line);
    return FATES * self->line + fate * self->pair_line * self->pair_line;
}

/* For tables that are scheduled. Gives their steps the words that they share. */
void batching_plan_make(batching_plan *self, table_plan *tables, size_t table_count, bool has_skip_eq);

/* The most words that a table's steps at a location add their own sums to. */
size_t batching_plan_sum_words(const table_plan *table, location where);

/* Reserves the polynomials that its claims keep from one pass to the next. */
void batching_plan_lay_out_kept(table_plan *table, size_t *block);
