/* Finding the first tuples that do not cancel, without sorting or moving any. */
#pragma once

#include "tuples.h"

cubesum_status bus_search_plan(tuples_plan *plan, planner *total, const instance *claimed,
                               const trace *traces, cubesum_error *error);

/* Collective. CUBESUM_REJECTED, with some such tuples, unless all buses balance modulo p. */
cubesum_status bus_search_run(cubesum_context *context, const tuples_plan *plan, cubesum_error *error);
