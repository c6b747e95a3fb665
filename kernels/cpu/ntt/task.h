/* What a thread is given of a transform, or of an extension. */
#pragma once

#include "kernels/common/ntt.h"
#include "kernels/cpu/runtime/simd.h"

/* The powers, up to -1, of a generator of the largest small transform. */
enum { SMALL_ROOTS = 1 << (MAX_SKIP_BITS - 1), MAX_STEP_BITS = 4 };

/* A step of a transform, as kernels/common/ntt.h has it, on the bits from `low` on of a word's index. Its
 * small transforms are numbered by the other bits, and by the column above those. */
struct ntt_step {
    ntt_columns columns;
    unsigned word_bits, low, bits;
    fp roots[SMALL_ROOTS];
    /* The ratio between the factors of a block's parts is `shift` times the root of each of its bits. */
    fp shift, bit_roots[FP_TWO_ADICITY], lane_roots[MOST_LANES], scale;
    uint64_t *saw_bad_word;
};

INLINE uint64_t ntt_block_of(const ntt_step *step, uint64_t number) {
    return (number & (power_of_two(step->word_bits - step->bits) - 1)) >> step->low;
}

/* For subcubes of one size. */
typedef struct extension_tables {
    coset_factors factors;
    fp roots[SMALL_ROOTS];
    uint8_t reversed[1 << MAX_SKIP_BITS];
} extension_tables;

struct extension_task {
    const extension_job *job;
    const extension_tables *tables;
    char *samples;
    column_tile tile; /* whose subcubes count from the job's first */
};
