/* All of making a statement's leaves that follows from shapes: the terms that the kernels take, and how the
 * tables are read. */
#pragma once

#include "engine/statement/instance.h"
#include "engine/trace/reading_plan.h"
#include "gkr_plan.h"
#include "kernels/leaves.h"

/* The search for an unbalanced bus works in the reading's results: on the buckets' sums, or a word for each
 * tree; and then the suspects. */
enum {
    TALLY_WORDS = BUCKETS * BUCKET_MOMENTS * ELEMENT_LIMBS,
    BUS_SEARCH_WORDS = TALLY_WORDS + BUCKETS * ELEMENT_WORDS
};

typedef struct table_leaves {
    const lookup_list *list;
    leaf_term *terms;
    leaf_form *forms;
    uint32_t term_count;
    size_t power_count;
    bool has_ext_atoms; /* among those that are computed, which are then all so */
    size_t terms_at, forms_at, powers_at, constants_at; /* presets */
    size_t atoms_at;                                    /* a buffer, or a chunk's */
} table_leaves;

typedef struct leaves_plan {
    const instance *instance;
    reading_plan reading; /* a table for each tree */
    table_leaves *tables;
} leaves_plan;

/* For these trees, beside which the rank holds so many bytes. */
cubesum_status leaves_plan_make(leaves_plan *self, planner *total, const instance *claimed,
                                const trace *traces, const gkr_plan *trees, size_t bytes_beside,
                                cubesum_error *error);
