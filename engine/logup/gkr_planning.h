/* Making the plan of a GKR, and its cost. */
#pragma once

#include "gkr_plan.h"

/* The caller has filled in what comes before "Planned", in the plan and in its trees. They are laid out with
 * no regard to the memory limit. */
cubesum_status gkr_plan_make(gkr_plan *self, const planner *for_rank, cubesum_error *error);

/* Building the trees, and proving. */
void gkr_plan_add_cost(planner *total, const gkr_plan *self);
