/* Batching claims where their sums lie. A job turns one claim's sums into a polynomial, multiplies that by
 * the claim's weight and eq, and adds it to a total that many claims share. All of this is linear, so each
 * rank does it to its own sums. */
#pragma once

#include "ntt.h"

enum { MOST_COSETS = 1 << COSET_BITS, BATCHED_ROUNDS = MAX_INTERPRETED_ROUNDS };

/* A point of a kept polynomial in two variables, which has `lines` times `line` coefficients. */
typedef struct kept_point {
    element at[BATCHED_ROUNDS];
    uint32_t line, lines;
} kept_point;

typedef struct batching_job {
    element weight;
    uint64_t *sums;  /* taken, which leaves zeros; NULL stands for all zero */
    element *kept;   /* gets the polynomial without weight and eq, for the next job's known point; or NULL */
    uint64_t *total; /* ELEMENT_LIMBS words a coefficient, added to */
    uint32_t degree;
    bool has_left_out; /* which is then added to the sums */
} batching_job;

/* A grid of one round or two. Coefficients ascend, and the first round's are adjacent. */
typedef struct grid_batching {
    batching_job job;
    element eq[BATCHED_ROUNDS];            /* by round */
    element left_out[1 << BATCHED_ROUNDS]; /* at the corners; bit i is round i */
    /* With KNOWN_ONE: where `kept` has the sum that the grid must give, and 1 / eq[0]. */
    kept_point before;
    element eq_inverse;
    known_points known;
    uint32_t rounds, total_line;
    bool is_reversed; /* the sums' first axis is the last round's */
} grid_batching;

/* A skip's sums on `degree` cosets. The claim is zero on those before `first_coset`. */
typedef struct skip_batching {
    batching_job job;
    const element *eq;   /* the factor in the skipped variables, on the subgroup; or NULL */
    element left_out[3]; /* on the subgroup: before the last vertex, on it, and after it */
    uint32_t last_vertex, first_coset;
    uint32_t coset_shift; /* 1 if each coset of the sums stands for the next */
} skip_batching;

/* The jobs of either kind are on the host. */
typedef struct batching_pass {
    const grid_batching *grids;
    const skip_batching *skips;
    size_t grid_count, skip_count;
    unsigned skip;
    const element *inverses; /* host: of the integers up to MOST_COSETS, as far as the degrees go */
} batching_pass;
