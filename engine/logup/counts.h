/* Holding the rows' counts to their bounds, so that no bus balances only modulo p. */
#pragma once

#include "engine/statement/count_bounds.h"
#include "engine/toolkit/cells.h"

typedef struct count_check {
    cubesum_context *context;
    arena *memory;
    const instance *instance;
    count_totals *summed; /* if not NULL, only the counts that a key sums are judged, and totalled here */
    /* On the device, for each of the system's lookups. A table uses the first of its failures alone. */
    magnitude_sums *sums;
    uint64_t *failures, *limits;
    /* On the host: those sums over all ranks, and each bus's so far, by sign. */
    magnitude_sums *totals;
    uint64_t (*buses)[2];
} count_check;

/* What it takes of the device's memory; and beside that the words of the sums, which the caller gives. */
size_t counts_bytes(const constraint_system *system);

static inline size_t counts_words(const constraint_system *system) {
    return system->lookup_count * MAGNITUDE_WORDS;
}

cubesum_status counts_open(count_check *self, cubesum_context *context, arena *memory,
                           const instance *claimed, count_totals *summed, result_buffer sums,
                           cubesum_error *error);

/* For all of the rank's rows of a table, and still without its columns. */
magnitude_job counts_job(const count_check *self, const trace_view *table);

/* Collective, once the leaves' kernels have run those jobs and the sums are collected; `rows` has a table for
 * each tree. CUBESUM_REJECTED for a row over its max_count, and CUBESUM_INVALID for a bus that could wrap. */
cubesum_status counts_judge_leaves(count_check *self, reading *rows, cubesum_error *error);

/* The same check as a phase of verifying or of making a key. It works out some rows' counts at a time. */
typedef struct counts_plan {
    cells_plan *tables;
    size_t table_count;
} counts_plan;

cubesum_status counts_plan_make(counts_plan *self, planner *total, const instance *claimed,
                                const trace *traces, bool is_for_key, cubesum_error *error);

/* Unless `could_wrap` is NULL, it takes the error for counts that could wrap or are no integers, and the call
 * goes on. */
cubesum_status counts_verify(cubesum_context *context, const counts_plan *plan, const instance *claimed,
                             count_totals *summed, cubesum_error *could_wrap, cubesum_error *error);
