/* A trace as programs see it: its own columns, then the next rows of those that they name, selectors and
 * patterns. */
#pragma once

#include "engine/air/program.h"
#include "engine/math/hypercube.h"
#include "trace.h"

typedef struct trace_view {
    const trace *trace;
    shard shard;           /* the trace's, with any more variables that pad it */
    uint32_t *next_places; /* by column; 0 if its next row is not read */
    uint32_t next_count, width;
    cubesum_type *types; /* as the bytes of a row, of the whole width */
    size_t row_bytes;
    table_patterns patterns; /* by their numbers; those that no program reads are zeroed */
    bool has_ext_columns, has_selectors;
    arena *memory;
} trace_view;

/* After starting come its programs, which adding checks; maybe the next rows that none of them reads; and
 * then finishing. */
cubesum_status view_start(trace_view *self, const planner *for_rank, const trace *rows, unsigned variables,
                          cubesum_error *error);
cubesum_status view_add_program(trace_view *self, const cubesum_program *program, cubesum_error *error);
void view_add_all_next_rows(trace_view *self);
void view_finish(trace_view *self);

/* All three, for a program that may be NULL. */
cubesum_status view_for_program(trace_view *self, const planner *for_rank, const trace *rows,
                                const cubesum_program *program, cubesum_error *error);

static inline hypercube view_hypercube(const trace_view *self) {
    return hypercube_start(self->trace->field, self->shard.order, self->shard.height, self->shard.variables);
}

/* On the rank's rows, folded by the variables that `cube` has bound. So are the `patterns`, which lie where
 * the kernels read them. */
selector_set view_selectors(const trace_view *self, const hypercube *cube, shard folded,
                            const row_pattern *patterns);

/* Dense columns that are like some of the view's, from `first` on. This gives the
 * bytes that they take, and describes them in `list`, in internal form, unless that is NULL. */
size_t view_dense_columns(const trace_view *self, column *list, const char *buffer, uint32_t first,
                          uint32_t count, uint64_t rows);
