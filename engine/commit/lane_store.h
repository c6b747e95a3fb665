/* A rank's lanes of a commitment, and their codewords. It keeps them all, or else makes some at a time from
 * its tables, whenever they are needed. */
#pragma once

#include "engine/statement/lanes.h"
#include "engine/statement/system.h"
#include "engine/trace/trace.h"

/* The columns that are committed: all those of the traces, or with `airs` those of one kind. */
typedef struct lane_source {
    const lane_layout *layout;
    const trace *traces;
    const air_table *airs;
    bool of_witness;
} lane_source;

/* A rank has some slabs, and rank 0 the common part too. */
typedef struct lane_plan {
    lane_source source;
    unsigned first_slab, end_slab;
    bool has_common, is_kept;
    uint64_t lanes;
    size_t lane_bytes;
} lane_plan;

lane_plan lane_plan_make(lane_source source, const machine *rank, bool is_kept);

/* A lane's codeword is twice as long. */
static inline size_t lane_plan_kept_bytes(const lane_plan *self) {
    return self->is_kept ? 3 * self->lanes * self->lane_bytes : 0;
}

/* What a job needs to read the lanes: a place for a stretch of those that are not kept, and one for chunks of
 * the tables that are not loaded. */
typedef struct staging_plan {
    uint64_t lanes;
    size_t chunk_bytes, bytes;
} staging_plan;

/* The least that will do, or more as far as `spare` has room beside that. */
staging_plan staging_plan_make(const lane_plan *plan, const machine *rank, size_t spare);

/* One sweep over the lanes, which fills them if they are not kept, or with `is_first`. */
void lane_plan_add_sweep(planner *total, const lane_plan *self, bool is_first);

/* Adjacent lanes of one part. */
typedef struct lane_stretch {
    unsigned part;
    uint64_t first, count; /* in the part */
    uint64_t first_own;    /* among the rank's */
    char *cells, *codewords;
} lane_stretch;

enum { QUEUED_JOBS = 512 };

typedef struct lane_reader {
    cubesum_context *context;
    const lane_plan *plan;
    staging_plan staging;
    char *kept, *staged;
    bool is_first;   /* so that the kept lanes are still to be filled */
    uint64_t *flags; /* raised for a bad word or a failure: one a table at first, and later one for all */
    /* Its own, and zeroed at the start. After a failure it reads nothing more. */
    cubesum_error failure;
    cell_fill jobs[QUEUED_JOBS];
    size_t job_count;
} lane_reader;

/* for (lane_stretch each = {0}; lane_reader_next(self, &each);). Work that is queued on a stretch must be
 * launched before the next, unless the lanes are kept. */
bool lane_reader_next(lane_reader *self, lane_stretch *stretch);

/* Queues the stretch's codewords. */
void lane_reader_encode(const lane_reader *self, const lane_stretch *stretch);

/* Collective. The error for a flag that is raised. */
cubesum_status lane_reader_error(const lane_reader *self, size_t flag, cubesum_error *error);

/* Some word columns and runs that a part has of a table. */
typedef struct table_band {
    uint32_t first_column, end_column;
    uint64_t first_run, end_run;
} table_band;

/* Cuts them down to those of the stretch, and gives their places there. They may then be none. */
run_band lane_stretch_band(const lane_stretch *self, const lane_layout *layout, const laid_table *table,
                           table_band *wanted);
