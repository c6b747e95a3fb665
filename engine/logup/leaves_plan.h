/* All of making a statement's leaves that follows from shapes: the terms that the kernels take, and how the
 * tables are read. */
#pragma once

#include "atoms.h"
#include "engine/statement/instance.h"
#include "gkr_plan.h"
#include "kernels/leaves.h"

/* A job's powers: what weighs a count, and then those of the tuple_weights. */
enum { COUNT_POWER, TUPLE_POWERS };

typedef struct table_leaves {
    const lookup_list *list;
    leaf_term *terms;
    leaf_form *forms;
    uint32_t form_count, term_count;
    size_t power_count; /* of the tuple_weights */
    element count_share;
    atoms_plan atoms;
    /* As a layer of its tree is streamed, or made above the reach of the leaves' kernel. */
    bool has_node_chunks;
    uint64_t window_rows;                 /* of such a chunk, if the table is resident */
    size_t terms_at, forms_at, powers_at; /* presets */
    size_t nodes_at[2];                   /* a chunk's */
} table_leaves;

typedef struct leaves_plan {
    const instance *instance;
    const gkr_plan *trees;
    reading_plan reading; /* a table for each tree */
    table_leaves *tables;
} leaves_plan;

/* All that does not depend on how the trees are laid out. */
cubesum_status leaves_plan_start(leaves_plan *self, const planner *for_rank, const instance *claimed,
                                 const trace *traces, const gkr_plan *trees, cubesum_error *error);

/* The rest, for their present layout, and for a machine that holds them. A table whose nodes are made by
 * chunks is streamed; or, in low order, it is read in place by windows that have `window_bytes` of leaves. */
void leaves_plan_fit(leaves_plan *self, machine rank, size_t window_bytes);

/* But for its memory. */
void leaves_plan_add_cost(planner *total, const leaves_plan *self);

/* Those that it reads after the trees are built, by which the GKR reports its progress too. */
double leaves_plan_later_cells(const leaves_plan *self);
