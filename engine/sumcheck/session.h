/* A session is the round driver's client for tables with claims. Only session.c writes it. */
#pragma once

#include "batching.h"
#include "skip_passes.h"

struct cubesum_session {
    arena memory;
    cubesum_context *context;
    const session_plan *plan;
    table_tools tools;
    table_prover *tables;
    claim_prover *claims; /* table by table */
    skip_turns *skips;    /* those that are queued, with space for their jobs */
    extension_job *extensions;
    size_t skip_count;
    batching batching; /* if the plan says so; the claims then have no polynomials or sums of their own */
    bool has_failed;
};

typedef struct session_inputs {
    const claim_inputs *claims; /* by their numbers */
    batching_inputs batch;
} session_inputs;

/* Collective. Computes the sums and the first round, unless `status` says that this rank could not plan. The
 * session takes over `memory`, which the context has lent, and borrows the plan. */
cubesum_status session_open(cubesum_context *context, cubesum_session **session, arena memory,
                            cubesum_status status, const session_plan *plan, const session_inputs *inputs,
                            cubesum_error *error);

/* As cubesum_session_destroy, in a job that goes on. */
void session_close(cubesum_session *self);

/* Collective. As cubesum_session_bind, while there are rounds left. */
cubesum_status session_bind(cubesum_session *self, element challenge, cubesum_error *error);

static inline bool session_takes_part(const cubesum_session *self, const hypercube *table, unsigned round) {
    unsigned first = session_plan_first_round(self->plan, table->variables);
    return round >= first && round - first < table->variables;
}

/* Collective. Waits for work outside the rounds, and fails for good if that could not read a table. */
cubesum_status session_check_flags(cubesum_session *self, cubesum_error *error);

/* Of a table whose variables are all bound: those of its columns, and then of its next-row columns. */
static inline const element *session_final_values(const cubesum_session *self, size_t table) {
    return self->tools.driver.tables[table].stored;
}
