/* The parts of a pass that are compiled once per field and instruction set. */
#pragma once

#include "kernels/cpu/slots.h"
#include "kernels/poseidon2/poseidon2.h"
#include "kernels/sweep/fractions.h"

/* With at most EXT_DEGREE additions a group, this stays within what a packed_total takes. */
enum { MAX_SIMD_GROUPS = 1 << 22, MAX_PROGRAM_GROUPS = 256 };

/* Some pieces of a program, on up to MAX_PROGRAM_GROUPS groups. */
typedef struct program_task {
    const sweep *sweep;
    const claim_pass *claim;
    uint32_t first_piece, end_piece;
    uint64_t first, end;
    char *scratch; /* cpu_thread_scratch bytes */
} program_task;

/* Some strips of a job, counted through its columns. */
typedef struct layer_task {
    const layer_sweep *sweep;
    const layer_job *job;
    uint64_t column_strips, first, end;
} layer_task;

typedef struct simd_kernels {
    /* Writes the folded rows from `first` to `end` of one column. */
    void (*keep_fold)(const sweep *s, uint32_t index, uint64_t first, uint64_t end);
    /* A tuned product's grid over those groups, with the last point of each axis at infinity. */
    void (*sum_product)(ext *grid, const sweep *s, const claim_pass *claim, uint64_t first, uint64_t end);
    /* Adds to the grid's unknown points. Gives the largest failure_key in a pass of no rounds, and else 0. */
    uint64_t (*run_program)(ext *grid, const program_task *task);

    /* Writes the rows from `first` to `end` of one column of job->to[layer]. */
    void (*merge_rows)(const merge_job *job, unsigned layer, uint32_t index, uint64_t first, uint64_t end);
    uint64_t (*layer_strips)(const layer_job *job); /* of a column */
    void (*fold_fractions)(const layer_task *task); /* for a job without rounds */
    void (*sum_layer)(ext *grid, const layer_task *task);
    void (*grind)(const grind_job *job);
} simd_kernels;

extern const simd_kernels PER_FIELD(simd_kernels_portable), PER_FIELD(simd_kernels_avx2),
    PER_FIELD(simd_kernels_avx512);
