/* The interpreter's jobs. A block runs one piece for some threads of the job's plan. */
#pragma once

#include "job.h"
#include "kernels/cuda/batch.cuh"
#include "kernels/field/field.h"

struct interpreter_job {
    program_job common;
    const instruction *instructions;
    const code_piece *pieces;
    grouping fold; /* one that is not kept, and else of no bits */
    ext_factor fold_weights[MAX_CORNERS];
};

struct interpreter_launch {
    batch<interpreter_job> jobs;
    size_t shared_bytes;
    /* For the slots beyond SHARED_SLOTS. It bounds the blocks that run at once. */
    ext *scratch;
    uint64_t most_blocks;
};

/* After the board is posted. */
void PER_FIELD(cuda_interpret)(backend *self, cudaStream_t stream, const interpreter_launch *planned);
