/* How a job reads its tables, and where all that it keeps of them lies in its one block of memory. The same
 * offsets size the block and then find their pieces, so a plan's bytes are exact. */
#pragma once

#include "reader.h"

/* A job's own part of one table, under one stream. */
typedef struct table_needs {
    const machine *rank;
    size_t table;
    const trace_view *view;
    stream_plan stream;
    /* The job reserves its pieces in these sizes. Presets are small arrays that the host fills in, and that
     * go up together. All tables' chunks take turns in one buffer. */
    size_t *buffers, *presets, chunk;
    size_t *idle;       /* buffers that hold nothing in the first pass, which may borrow them all as one */
    size_t spare_bytes; /* a buffer in which a resident table's next rows lie until the job writes there */
    uint64_t scratch_bytes;
} table_needs;

/* It is called for each stream that is tried, and last for the one that is chosen. */
typedef void (*table_layout)(void *job, table_needs *needs);

/* The job fills in its tables' views and depths, and the results and mail that it needs itself. */
typedef struct reading_plan {
    reader_plan *tables;
    size_t table_count, result_words, mail_bytes;
    /* Planned. */
    size_t chunk_at, results_at, mail_at, scratch_at, presets_at;
    size_t idle_at, borrowed_bytes; /* the idle buffers end the block, with any more that is lent */
    size_t scratch_bytes, preset_bytes, block_bytes;
    size_t bytes; /* with the copies of the tables that it loads */
} reading_plan;

/* Streams tables until the job keeps to the memory limit, or else needs the least. */
void reading_plan_fit(reading_plan *self, machine rank, table_layout lay_out, void *job);

/* After that, lets the first pass borrow up to `wanted`, as far as the job then takes at most `most`. */
void reading_plan_lend(reading_plan *self, size_t wanted, size_t most);

/* For a program that runs on all rows: its scratch, and the preset for its constants, which this gives. */
size_t reading_plan_add_program(table_needs *needs, const cubesum_program *program);

/* Its memory and its loading. */
void reading_plan_add_own_cost(planner *total, const reading_plan *self);

/* Those, and what reading_start sends. */
void reading_plan_add_cost(planner *total, const reading_plan *self);

/* One sweep over a table's rows, with a program or NULL. */
void reading_plan_add_sweep(planner *total, const reader_plan *table, const cubesum_program *program);

/* By which a sweep over all tables reports its progress. */
double reading_plan_cells(const reading_plan *self);
