/* Finding the first tuples that do not cancel, without sorting or moving any. */
#pragma once

#include "tuples.h"

/* About what it takes beside its reading. A proof's lookups keep as much, so that a limit under which they
 * start has space for a search too. */
enum {
    BUS_SEARCH_WORDS = (size_t)SKETCH_BUCKETS * ELEMENT_LIMBS + 2 * sizeof(tuple_sketch) / sizeof(uint64_t)
};

cubesum_status bus_search_plan(tuples_plan *plan, planner *total, const instance *claimed,
                               const trace *traces, cubesum_error *error);

/* Collective. CUBESUM_REJECTED, with some such tuples, unless all buses balance modulo p. */
cubesum_status bus_search_run(cubesum_context *context, const tuples_plan *plan, cubesum_error *error);
