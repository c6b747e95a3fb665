/* The interpreter's jobs. A block runs some adjacent pieces for some threads of the job's plan. */
#pragma once

#include "job.h"
#include "kernels/field/field.h"
#include "operations.h"

struct interpreter_job {
    program_job common;
    const operation *operations;
    const operation_piece *pieces;
    uint32_t first_piece, end_piece, pieces_per_block;
    subcube_split fold; /* one that is not kept, and else of no bits */
    ext_factor fold_weights[MAX_CORNERS];
    pass_kind kind;
    output_store outputs;
};

/* The first three take an unfolded job's pieces that stay in the base field: on single rows, on subcubes of
 * them, or on a skip's samples. The wide one takes all other pieces. */
enum interpreter_kind {
    ROW_INTERPRETER,
    SUBCUBE_INTERPRETER,
    SAMPLE_INTERPRETER,
    WIDE_INTERPRETER,
    INTERPRETER_KINDS
};

/* In the base field a thread's value holds those of several subcubes, which share the decoding. */
static constexpr __host__ __device__ unsigned subcubes_at_once(interpreter_kind kind) {
    return kind == WIDE_INTERPRETER ? 1 : EXT_DEGREE;
}
