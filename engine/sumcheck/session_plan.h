/* All of a session that follows from shapes: it is made once, and serves any columns and challenges. */
#pragma once

#include "batching_plan.h"
#include "cubesum/session.h"

typedef struct session_plan {
    table_plan *tables;
    size_t table_count;
    unsigned skip;
    cubesum_alignment alignment;
    bool is_batched;  /* as batching.h describes */
    bool has_skip_eq; /* its batching multiplies by eq of the skipped variables */
    bool is_sealed;   /* no caller reads its folds, so they may lie on any rank */
    /* Planned. */
    size_t claim_count;
    unsigned round_count; /* in which a skip counts as one for each of its variables */
    round_schedule rounds;
    batching_plan batching;
    reading_plan reading;
    size_t host_bytes, host_scratch_at, host_scratch_bytes;
    size_t counted_host_bytes; /* that the memory limit covers too */
} session_plan;

/* The caller has filled in what comes before "Planned", here, in the tables and in their claims. */
cubesum_status session_plan_make(session_plan *self, const planner *for_rank, cubesum_error *error);

static inline unsigned session_plan_first_round(const session_plan *self, unsigned variables) {
    return self->alignment == CUBESUM_END_TOGETHER ? self->round_count - variables : 0;
}

/* session_cost.c: from opening to the last round. */
void session_cost_add(planner *total, const session_plan *self);

/* code.c: adds the machine code that its programs will run in. */
cubesum_status code_add_session(planner *total, const session_plan *self, cubesum_error *error);
