/* The cost rules for a session's table: how many rounds a step takes, which folds it stores, and when the
 * table is gathered. */
#pragma once

#include "table_plan.h"

/* Whether the tensor cores take a fold by so many variables, of the view's own columns or of folded ones. */
bool pass_rules_folds_on_tensor_cores(const trace_view *view, bool is_unfolded, unsigned bits);

/* The most variables that they take. */
unsigned pass_rules_tensor_bits(const trace_view *view, bool is_unfolded);

/* What the rules for one table know of its session. */
typedef struct company {
    const machine *rank;
    size_t table_count;
    unsigned skip, round_count;
    bool reads_ends_last; /* no table's final values are read before the last round is over */
    bool is_sealed;
    owner_loads tails;
    /* Surveyed. From this round on, all programs together take a GPU less time than waiting for it does. */
    unsigned first_small_round;
} company;

/* The tables have their terms, and their schedules have just been started. */
void pass_rules_survey(company *all, const table_plan *tables);

/* Fills in such a schedule. */
void pass_rules_schedule(const table_plan *table, company *all);
