/* The atoms of a table's lookups, as columns that kernels read. Those that are computed follow the view's. */
#pragma once

#include "engine/statement/system.h"
#include "engine/trace/reading.h"

typedef struct atoms_plan {
    const cubesum_program *computed; /* NULL if there are none */
    bool are_ext;                    /* those that are computed, which are then all so */
    uint32_t *columns;               /* by atom */
    size_t constants_at;             /* a preset */
    size_t values_at;                /* a buffer, or a chunk's */
} atoms_plan;

cubesum_status atoms_plan_start(atoms_plan *self, arena *memory, const air_table *air, const trace_view *view,
                                cubesum_error *error);
void atoms_plan_lay_out(atoms_plan *self, table_needs *needs);

/* Fills in their presets. */
void atoms_open(const atoms_plan *self, const reading *rows, const cubesum_value *publics);

/* Where a chunk's computed atoms lie. */
column_run atoms_of_chunk(const atoms_plan *self, const reading *rows, size_t table, const chunk *piece);

/* The pass that puts them there. It borrows `job`. */
table_pass atoms_pass(const atoms_plan *self, claim_pass *job, const reading *rows, size_t table,
                      const chunk *piece);
