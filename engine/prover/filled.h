/* The columns that the prover fills: the counted ones, and the digits that bound counts. They stay in the
 * back end's memory, on the ranks that commit to their rows. */
#pragma once

#include "engine/statement/system.h"
#include "engine/trace/trace.h"

static inline bool filled_has_any(const air_table *air) {
    return air->counted_count > 0 || air->column_count > air->declared.columns;
}

/* Adds their sources to a trace of the table's other columns. Where they are not to be read, they only stand
 * in as random ones. Otherwise they still lack their memory, which the planner's machine then holds. */
cubesum_status filled_describe(trace *rows, planner *total, const air_table *air, bool are_read,
                               cubesum_error *error);

/* For those that are read, before the table is loaded. They start as zeros, and last as long as `memory`. */
cubesum_status filled_allocate(cubesum_context *context, arena *memory, const trace *rows,
                               const air_table *air, cubesum_error *error);
