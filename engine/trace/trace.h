/* A trace is one rank's rows of a table's columns. Loading brings them to where the back end reads them. */
#pragma once

#include "engine/runtime/planner.h"
#include "source.h"

typedef struct trace {
    const field_ops *field;
    shard shard;
    size_t number;    /* by which messages know the table */
    const char *name; /* may be NULL */
    cubesum_next next;
    /* Described. */
    const cubesum_source *sources; /* checked */
    size_t source_count;
    uint32_t column_count;
    size_t row_bytes;
    size_t copy_bytes;  /* that a job must load before it reads all rows in place */
    unsigned copy_bits; /* it is 2^this copies of a shorter table */
} trace;

static inline uint64_t trace_distinct_rows(const trace *self) {
    return self->shard.height >> self->copy_bits;
}

/* The part of a lookup's count that each copy of a row has. */
static inline element trace_count_share(const trace *self) {
    return self->field->inverse(self->field->from_integer(power_of_two(self->copy_bits)));
}

/* For sorting: the one with more distinct rows comes first, and else that with the lower number. */
static inline int trace_compare_heights(const trace *a, const trace *b) {
    uint64_t of_a = trace_distinct_rows(a), of_b = trace_distinct_rows(b);
    return of_a != of_b ? (of_a < of_b) - (of_a > of_b) : (a->number > b->number) - (a->number < b->number);
}

/* Starts with the members before "Described", and the rest zeroed. Checks `count` sources from index `first`
 * of the caller's array. Reads no column. */
cubesum_status trace_describe(trace *self, const planner *for_rank, const cubesum_source *sources,
                              size_t first, size_t count, cubesum_error *error);

/* The same table, as that machine would hold it. */
trace trace_on_machine(trace self, const machine *rank);

/* Makes the copies, which last as long as `memory`. From then on every source is read in place. */
cubesum_status trace_load(cubesum_context *context, arena *memory, trace *self, cubesum_error *error);

/* Repeats a table in low order, whose height is a power of two, until it has the variables of a skip. Its
 * selectors repeat too, and each count of its lookups is shared among the copies. It must have no patterns.
 * The rows are loaded, and last as long as `memory`. */
cubesum_status trace_repeat(cubesum_context *context, arena *memory, trace *self, unsigned skip,
                            cubesum_error *error);

/* An aligned buffer for `rows` of the table's rows: its size, and the loaded trace that lies there. */
size_t trace_buffer_bytes(const trace *self, uint64_t rows);
cubesum_status trace_in_buffer(const cubesum_context *context, arena *memory, trace *self, const char *buffer,
                               uint64_t rows, cubesum_error *error);

/* The same as `held`, with `copies` for its sources. */
void trace_in_given_buffer(const cubesum_context *context, trace *held, cubesum_source *copies,
                           const trace *self, const char *buffer, uint64_t rows);

/* The same for all of its own rows. A plan, which has no buffer yet, gives NULL. `copies` may be its sources.
 */
void trace_in_planned_buffer(trace *self, cubesum_source *copies, bool is_gpu, const char *buffer);

/* Copies the rows that `window` picks from the rank's, to those from `first_held` on in such a buffer.
 * Reading counts them as streamed. */
cubesum_status trace_copy(cubesum_context *context, const trace *held, uint64_t first_held, const trace *self,
                          row_map window, uint64_t rows, cubesum_error *error);
cubesum_status trace_read(cubesum_context *context, const trace *held, uint64_t first_held, const trace *self,
                          row_map window, uint64_t rows, cubesum_error *error);

/* Loading it; or, if it is streamed, reading it once. */
void trace_add_cost(planner *total, const trace *self, bool is_streamed);

/* Whether a GPU will find the columns uniform, as a column_set says. With `is_copied` it reads none in place.
 */
bool trace_is_uniform(const trace *self, bool is_copied);

/* One whose source is read in place. */
column trace_column(const trace *self, uint32_t index);

/* The columns of a loaded trace of one source. */
static inline column_run trace_run(const trace *self) { return source_run(self->field, self->sources); }

#define FOR_EACH_SOURCE(each, rows)                                                                          \
    for (const cubesum_source *(each) = (rows)->sources;                                                     \
         (each) && (each) < (rows)->sources + (rows)->source_count; (each)++)
