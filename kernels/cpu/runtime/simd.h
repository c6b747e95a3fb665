/* The inner loops, which are compiled once per field and instruction set. Each folder has its own in headers
 * named simd_*.h, and cpu/simd.c makes the table of them. */
#pragma once

#include "kernels/common/fold.h"
#include "lanes.h"
#include "state.h"

/* Some subcubes of some columns. */
typedef struct column_tile {
    uint64_t first, end;
    uint32_t first_column, end_column;
} column_tile;

typedef struct program_task program_task;
typedef struct layer_task layer_task;
typedef struct ntt_step ntt_step;
typedef struct extension_task extension_task;

typedef struct simd_kernels {
    /* Writes a tile's folded rows. */
    void (*keep_fold)(const sweep *s, column_tile tile);
    /* A product's grid over those subcubes, with the last point of each axis at infinity. */
    void (*sum_product)(ext *grid, const sweep *s, const claim_pass *claim, uint64_t first, uint64_t end);
    /* Writes the grid's unknown points. Gives the largest failure_key in a pass of no rounds, and else 0. */
    uint64_t (*run_program)(ext *grid, const program_task *task);

    void (*make_leaves)(const leaf_job *job, uint64_t task);
    /* Writes the rows from `first` to `end` of one column of the last layer, and those below them. */
    void (*merge_rows)(const merge_job *job, uint32_t index, uint64_t first, uint64_t end);
    uint64_t (*layer_strips)(const layer_job *job);       /* of a column */
    void (*fold_fractions)(const layer_task *task);       /* for a job without rounds */
    void (*sum_layer)(ext *grid, const layer_task *task); /* adds to the grid */
    void (*grind)(const grind_job *job);

    /* The small transforms from `first`, a multiple of MOST_LANES, to `end`. */
    void (*run_ntt_step)(const ntt_step *step, uint64_t first, uint64_t end);
    void (*extend_subcubes)(const extension_task *task);
    /* Each takes a range of its job's rows, runs or units. Rows start at a multiple of MOST_LANES. */
    void (*hash_rows)(const hash_job *job, uint64_t first, uint64_t end);
    void (*fill_runs)(const cell_fill *job, uint32_t index, uint64_t first, uint64_t end);
    void (*sum_units)(const band_job *job, uint64_t first, uint64_t end);
    void (*fold_runs)(const run_fold *job, uint64_t first, uint64_t end);
    void (*sum_lanes)(const lane_sum *job, uint64_t first, uint64_t end);
} simd_kernels;

static inline const simd_kernels *cpu_simd_kernels(backend *self) {
    const cpu_backend *cpu = cpu_backend_of(self);
    return cpu->simd[cpu->instructions][FIELD_ID];
}
