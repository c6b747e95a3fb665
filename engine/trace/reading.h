/* A job's tables while it reads them, and its block of memory. */
#pragma once

#include "reading_plan.h"

/* Starts zeroed. */
typedef struct reading {
    cubesum_context *context;
    const reading_plan *plan;
    reader *readers;
    char *block;
    char *presets; /* the host's, which the job fills in between opening and starting */
    result_buffer results;
    /* Of this rank. It shows as a table's flag until the ranks agree on it. */
    cubesum_error failure;
    table_pass *queued;
    size_t queued_count;
    row_copy *copies;
    element row_selectors[SELECTOR_COUNT]; /* of a gathered row */
} reading;

/* Allocates the block, and loads the resident tables. All of it lasts as long as `memory`. */
cubesum_status reading_open(reading *self, cubesum_context *context, arena *memory, const reading_plan *plan,
                            cubesum_error *error);

void reading_upload_presets(const reading *self);

/* Collective. Uploads them, agrees on `status`, the views and `fingerprint`, and then copies the next rows.
 */
cubesum_status reading_start(reading *self, cubesum_context *context, cubesum_status status,
                             uint64_t fingerprint, cubesum_error *error);
cubesum_status reading_copy_next_rows(reading *self, cubesum_error *error);

/* Where a plan's offsets lead on the device. */
static inline void *reading_buffer(const reading *self, size_t offset) { return self->block + offset; }

static inline void *reading_chunk_buffer(const reading *self, size_t offset) {
    return reading_buffer(self, self->plan->chunk_at + offset);
}

static inline void *reading_preset(const reading *self, size_t offset) {
    return reading_buffer(self, self->plan->presets_at + offset);
}

/* The word that a table's kernels raise outside the rounds, if it has a bad word or cannot be read. */
static inline uint64_t *reading_flag(const reading *self, size_t table) {
    return self->results.words + table;
}

/* A pass in which these claims' programs run on each row of a chunk. It can tell a row's place in the table
 * only if the chunk has no bits. */
table_pass reading_row_pass(const reading *self, size_t table, const chunk *piece, pass_kind kind,
                            const claim_pass *claims, size_t count);

/* Passes that are queued share their launches. One over a chunk must run before the next is read. */
void reading_run(const reading *self, const table_pass *pass);
void reading_queue(reading *self, const table_pass *pass);
void reading_launch(reading *self, location where);
/* Or hands them over, to be run before anything else is queued. */
const table_pass *reading_take_queued(reading *self);

/* Whether this rank has read all that it was asked for so far. */
cubesum_status reading_status(const reading *self, cubesum_error *error);

/* Collective. Waits for all work, and fails if a table's flag is raised. */
cubesum_status reading_check_flags(reading *self, cubesum_error *error);

/* Collective. The error for such a table. */
cubesum_status reading_flagged_error(reading *self, size_t table, cubesum_error *error);

/* Collective. One row as programs read it, until the results are used again. It begins with an agreement. */
cubesum_status reading_gather_row(reading *self, program_inputs *inputs, size_t table, uint64_t row,
                                  cubesum_error *error);
