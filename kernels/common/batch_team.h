/* The threads that share a batching job: a GPU's block, or one thread of the CPU. */
#pragma once

#include "column.h"
#include "kernels/batching.h"

typedef struct team {
    unsigned own, size;
} team;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `index` */
#define TEAM_FOR(index, count, threads)                                                                      \
    for (unsigned index = (threads).own; (index) < (count); (index) += (threads).size)

/* NOLINTEND(bugprone-macro-parentheses) */

INLINE void team_barrier(void) {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
}

INLINE ext take_sum(uint64_t *sums, size_t point) {
    if (!sums)
        return element_zero();
    uint64_t *limbs = sums + point * ELEMENT_LIMBS;
    ext sum = ext_from_limb_sums(limbs);
    for (unsigned i = 0; i < ELEMENT_LIMBS; i++)
        limbs[i] = 0;
    return sum;
}

/* A job adds one limb to a word. A statement has under 2^17 jobs a pass, so 2^13 ranks cannot wrap it. */
INLINE void add_to_total(uint64_t *total, size_t coefficient, ext value) {
    UNROLL
    for (unsigned i = 0; i < ELEMENT_LIMBS; i++)
        add_to_word(&total[coefficient * ELEMENT_LIMBS + i], value.limbs[i]);
}
