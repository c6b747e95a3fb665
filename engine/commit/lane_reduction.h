/* The sumcheck from the evaluations to one value of each lane.
 *
 * Its first rounds bind a cell's place in its run. One sweep sums the cells of each place for each term of
 * the weights, and the host plays those rounds from that. A second sweep folds each run to one value, beside
 * its weight, and the other rounds are a product of two columns. */
#pragma once

#include "opener.h"
#include "segments.h"

typedef struct reduction_plan {
    segment_list segments;
    /* Without room for the two columns, each pass up to this fold of them is a sweep. */
    unsigned first_stored_bits;
    size_t weights_at, factors_at, stretch_at, pairs_at[2];
    size_t result_bytes;
} reduction_plan;

/* Reserves its buffers in a block, with stretches of so many lanes. It starts with its segments. */
void reduction_plan_lay_out(reduction_plan *self, size_t *block, const lane_plan *lanes,
                            uint64_t stretch_lanes);

/* Whether its first stored fold can be a later one. */
bool reduction_plan_can_defer(const reduction_plan *self, const lane_plan *lanes);

void reduction_plan_add_cost(planner *total, const reduction_plan *self, const lane_plan *lanes);

/* Its host memory. Taking it comes first, as no rank may fail alone later. */
typedef struct reduction_memory {
    element *factors, (*places)[RUN_ROWS], (*sums)[RUN_ROWS];
    size_t *merged_places; /* of each term, once like ones are merged */
    run_factors *of_segments;
    band_job *jobs;
} reduction_memory;

cubesum_status reduction_take_memory(reduction_memory *self, arena *memory, const reduction_plan *plan,
                                     cubesum_error *error);

/* Collective. From weighed claims up to the lanes' values, which it passes. Leaves the opener's point.
 * CUBESUM_REJECTED if an evaluation is false. */
cubesum_status reduction_prove(opener *shared, const reduction_plan *plan, reduction_memory memory,
                               const opening_claims *claims, cubesum_error *error);
