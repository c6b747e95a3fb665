/* LogUp-GKR with one tree for all tables. Its leaves are their lookups' columns, one after the other and the
 * tallest first, and then padding. The tables are in low order, and their heights are powers of two. */
#pragma once

#include "engine/verifier/lookups.h"
#include "logup_plan.h"

typedef struct stack_plan {
    instance stacked; /* with its trees in their order here, and the stack's depth */
    logup_plan logup;
} stack_plan;

/* The tables go by falling height before any repeating, and then by their numbers. The depth leaves space for
 * all their leaves. */
cubesum_status stack_plan_make(stack_plan *self, planner *total, const instance *claimed, const trace *traces,
                               unsigned depth, cubesum_error *error);

/* But for the padding. */
uint64_t stack_leaf_count(const instance *claimed);

typedef struct stack_inputs {
    tuple_weights drawn;
    /* The padding's denominator, which is not 0. Its numerator is, as it adds nothing to the sum. */
    element padding;
    cubesum_gkr_exchange exchange; /* which hears of one tree */
    void *user;
} stack_inputs;

/* The leaves at the GKR's last point. The arrays are the caller's, and have an item for each lookup of the
 * system. */
typedef struct stack_claims {
    element point[CUBESUM_MAX_VARIABLES];
    element *weights;                   /* eq of its column's place in the stack */
    element *numerators, *denominators; /* that column, at the point's coordinates for its rows */
} stack_claims;

/* Collective. Counts may wrap. CUBESUM_REJECTED does not say which tuple fails. */
cubesum_status stack_prove(cubesum_context *context, stack_claims *claims, const stack_plan *plan,
                           const stack_inputs *inputs, cubesum_error *error);
