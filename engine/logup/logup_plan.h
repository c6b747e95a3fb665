/* The plan of a GKR whose leaves are made from an instance's lookups, fitted into a rank's memory. */
#pragma once

#include "leaves_plan.h"

typedef struct logup_plan {
    leaves_plan leaves;
    gkr_plan gkr;
} logup_plan;

/* The caller has filled in the GKR's riders, and its stacked leaves. */
cubesum_status logup_plan_make(logup_plan *self, planner *total, const instance *claimed, const trace *traces,
                               cubesum_error *error);
