/* What a committed proof adds to an instance: its two commitments, and what its key says of the fixed one. */
#pragma once

#include "count_bounds.h"
#include "whir_levels.h"

/* In the order of their openings. A column's `is_witness` is the number of its own. */
enum { FIXED, WITNESS, COMMITMENTS };

/* Each has all of the instance's tables, with their columns of its kind. It may have no lanes. */
cubesum_status committed_lay_out(lane_layout commitments[COMMITMENTS], arena *memory, const instance *claimed,
                                 cubesum_error *error);

/* What only the rows of the fixed columns tell. */
typedef struct fixed_summary {
    digest root;
    count_totals *totals; /* for each of the system's lookups */
} fixed_summary;

/* All that a committed proof is checked against. */
typedef struct keyed_instance {
    const instance *instance;
    lane_layout commitments[COMMITMENTS];
    fixed_summary fixed;
    digest key_digest;
} keyed_instance;
