/* Reading the tuples of a statement's lookups as keys and counts, without making any leaves. */
#pragma once

#include "atoms.h"
#include "engine/verifier/lookups.h"

/* A table's lookups that are read: first its listings, which are those that are counted, and then its uses.
 */
typedef struct table_tuples {
    const air_table *air;
    uint32_t *lookups;
    uint32_t count, listing_count, term_count;
    uint64_t first_entry; /* the listings' entries go by table, row and lookup */
    atoms_plan atoms;
    size_t terms_at, forms_at; /* presets */
} table_tuples;

/* It has the tables with rows and any such lookup. */
typedef struct tuples_plan {
    const instance *instance;
    reading_plan reading;
    table_tuples *tables;
    uint64_t entries;
} tuples_plan;

cubesum_status tuples_plan_start(tuples_plan *self, const planner *for_rank, const instance *claimed,
                                 const trace *traces, bool only_counted_buses, cubesum_error *error);

/* Fits it beside so many bytes of the job's own, and adds the cost of both, up to one sweep and a check of
 * the flags. */
void tuples_plan_finish(tuples_plan *self, planner *total, size_t own_bytes);

/* Starts zeroed but for its plan. */
typedef struct tuple_reader {
    const tuples_plan *plan;
    reading rows;
    tuple_weights drawn;
} tuple_reader;

/* The caller then starts the reading. */
cubesum_status tuples_open(tuple_reader *self, cubesum_context *context, arena *memory, cubesum_error *error);

/* Draws the keys' weights from a seed that all ranks share. */
void tuples_draw(tuple_reader *self, uint64_t seed);

/* A tuple's key, as the kernels find it. */
element tuples_key(const tuple_reader *self, const air_lookup *lookup, const element *values);

/* Runs a job on the rank's rows of a table: on its listings to list them, on its uses to count those, and
 * else on both. A table that cannot be read raises its flag. */
void tuples_sweep(const tuple_reader *self, size_t table, tuple_job job);
