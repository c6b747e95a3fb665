/* The interpreter's jobs. A block runs one piece for some threads of the job's plan. */
#pragma once

#include "job.h"
#include "kernels/cuda/batch.cuh"
#include "kernels/field/field.h"
#include "store.cuh"

struct interpreter_job {
    program_job common;
    const instruction *instructions;
    const stored_piece *pieces;
    grouping fold; /* one that is not kept, and else of no bits */
    ext_factor fold_weights[MAX_CORNERS];
    leaf_store leaves;
    output_store outputs;
};

/* The base kernel takes an unfolded job's pieces that stay in the base field, and the wide one the others.
 * The last takes all pieces of a program that has more than SHARED_SLOTS. */
enum interpreter_kind { BASE_INTERPRETER, WIDE_INTERPRETER, SPILLING_INTERPRETER, INTERPRETER_KINDS };

struct interpreter_launch {
    interpreter_kind kind;
    batch<interpreter_job> jobs;
    size_t shared_bytes;
    ext *scratch; /* for spilling, which bounds the blocks that run at once */
    uint64_t most_blocks;
};

/* After the board is posted. */
void PER_FIELD(cuda_interpret)(backend *self, cudaStream_t stream, const interpreter_launch *planned);
