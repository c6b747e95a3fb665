/* One of a session's tables as it is planned: its claims, its steps, and where its pieces of memory lie. */
#pragma once

#include "claim.h"
#include "engine/trace/reading_plan.h"
#include "sample_plan.h"
#include "schedule.h"

typedef struct table_plan {
    trace_view view;
    claim_plan *claims;
    size_t claim_count;
    /* Planned. */
    size_t term_count;
    table_schedule *schedule;
    const step *skip; /* NULL without one */
    sample_plan samples;
    size_t buffers_at[LOCATIONS][2];        /* the device's second is the reader's spare one */
    size_t sums_at[LOCATIONS];              /* in a batched session; the device's lie behind the results */
    size_t sampled_columns_at, patterns_at; /* presets; the patterns there are folded as the table is */
    size_t chunk_folds_at[2], chunk_samples_at;
} table_plan;

/* Whether some claim is too long to be summed as products. */
bool table_plan_needs_program(const table_plan *self);

/* Splits the claims into the terms and cosets that kernels sum. `has_program` says whether any table of the
 * session needs one. */
cubesum_status table_plan_terms(table_plan *self, const planner *for_rank, unsigned skip, bool has_program,
                                cubesum_error *error);

/* Its pieces of the host's block, and of the device's under one stream. Only the first gives its scratch. */
uint64_t table_plan_lay_out_host(table_plan *self, const machine *rank, size_t *block);
void table_plan_lay_out_device(table_plan *self, table_needs *needs);

/* Takes over what the reading has decided for it. */
void table_plan_settle(table_plan *self, const reading_plan *reading, size_t index);
