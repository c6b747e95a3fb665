/* Proving a statement's lookups by LogUp-GKR, as far as their leaf claims. */
#pragma once

#include "engine/verifier/channel.h"
#include "leaves_plan.h"

typedef struct logup_plan {
    leaves_plan leaves;
    gkr_plan gkr;
} logup_plan;

cubesum_status logup_plan_make(logup_plan *self, planner *total, const instance *claimed, const trace *traces,
                               cubesum_error *error);

/* Collective. Leaves the leaf claims in the channel. The leaves and trees are gone when it returns.
 * CUBESUM_REJECTED does not say which tuple fails. */
cubesum_status logup_prove(cubesum_context *context, const logup_plan *plan, channel *to, owned_proof *proof,
                           cubesum_error *error);
