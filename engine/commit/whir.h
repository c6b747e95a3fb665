/* From the lanes' values to the end of an opening. The lanes are combined into one vector, of which every
 * rank gets all. So all play the rounds alike, and only large codewords and their trees are split. */
#pragma once

#include "later_level.h"

typedef struct whir_plan {
    size_t weights_at, indices_at, eq_factors_at;
    size_t pairs_at[2], slices_at, sparse_at;
    later_level levels[MAX_WHIR_LEVELS]; /* from level 1 on */
    size_t result_bytes;
} whir_plan;

/* Reserves its buffers in a block. */
void whir_plan_lay_out(whir_plan *self, size_t *block, const lane_layout *layout, const machine *rank);

void whir_plan_add_cost(planner *total, const whir_plan *self, const lane_plan *lanes);

/* Its host memory. Taking it comes first, as no rank may fail alone later. */
typedef struct whir_memory {
    element *lane_weights;
    position_tree *trees;
    sibling_list *siblings;
} whir_memory;

cubesum_status whir_take_memory(whir_memory *self, arena *memory, const lane_layout *layout,
                                cubesum_error *error);

/* Collective. */
cubesum_status whir_prove(opener *shared, const whir_plan *plan, whir_memory memory, cubesum_error *error);
