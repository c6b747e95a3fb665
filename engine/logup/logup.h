/* Proving a statement's lookups by LogUp-GKR, as far as their leaf claims. */
#pragma once

#include "engine/verifier/channel.h"
#include "logup_plan.h"

/* With a tree for each table. */
cubesum_status logup_plan_forest(logup_plan *self, planner *total, const instance *claimed,
                                 const trace *traces, cubesum_error *error);

/* Collective. Leaves the leaf claims in the channel. The leaves and trees are gone when it returns.
 * CUBESUM_REJECTED does not say which tuple fails. */
cubesum_status logup_prove(cubesum_context *context, const logup_plan *plan, channel *to, owned_proof *proof,
                           cubesum_error *error);
