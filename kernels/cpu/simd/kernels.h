/* The parts of a pass that are compiled once per field and instruction set. */
#pragma once

#include "kernels/sweep/fold.h"

/* With at most EXT_DEGREE additions a group, this stays within what a packed_total takes. */
enum { MAX_SIMD_GROUPS = 1 << 22 };

typedef struct simd_kernels {
    /* Writes the folded rows from `first` to `end` of every column. */
    void (*keep_fold)(const sweep *s, uint64_t first, uint64_t end);
    /* A tuned product's grid over those groups, with the last point of each axis at infinity. */
    void (*sum_product)(ext *grid, const sweep *s, const claim_pass *claim, uint64_t first, uint64_t end);
} simd_kernels;

extern const simd_kernels PER_FIELD(simd_kernels_portable), PER_FIELD(simd_kernels_avx2),
    PER_FIELD(simd_kernels_avx512);
