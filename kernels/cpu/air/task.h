/* What a thread is given of a program. */
#pragma once

#include "kernels/cpu/runtime/simd.h"
#include "slots.h"

/* Some pieces of a program, on a tile of subcubes. */
struct program_task {
    const sweep *sweep; /* whose fold, if it is kept, has been done */
    const claim_pass *claim;
    uint32_t first_piece, end_piece;
    uint64_t first, end;
    const char *samples; /* the tile's, in a pass of those */
    char *scratch;       /* cpu_thread_scratch bytes */
};
