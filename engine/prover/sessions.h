/* A session for each of a proof's sumchecks, and the two phases that walk those. */
#pragma once

#include "engine/sumcheck/session.h"
#include "phase.h"

typedef struct sessions_plan {
    session_plan parts[SUMCHECKS];
} sessions_plan;

/* Each makes such a schedule. In the second the tables are only evaluated, with the next rows that the claims
 * name. */
cubesum_status sessions_plan_claims(void *schedule, planner *total, const proof_inputs *inputs,
                                    cubesum_error *error);
cubesum_status sessions_plan_evaluations(void *schedule, planner *total, const proof_inputs *inputs,
                                         cubesum_error *error);

/* Whether the session batches the claims. The weights are drawn after the sums, which a first pass finds. */
static inline bool sessions_batch(const instance *claimed) { return !claimed->has_sums; }

/* Collective. The claims go by their numbers in the system. */
cubesum_status sessions_open(cubesum_context *context, cubesum_session **session, const sessions_plan *plan,
                             const sumcheck_shape *part, const session_inputs *inputs, cubesum_error *error);

/* batch.c and evaluations.c. */
cubesum_status batch_prove(proof_state *state, const void *schedule, cubesum_error *error);
cubesum_status evaluations_check(proof_state *state, const void *schedule, cubesum_error *error);
