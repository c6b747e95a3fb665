/* Work on trees of fractions: building their layers, and the passes of a layer's sumcheck. A node that is not
 * stored is 0/1. Pointers are to the back end's memory unless they say "host". */
#pragma once

#include "pass.h"

enum { MAX_MERGED_LAYERS = 4, MAX_LAYER_ROUNDS = 4, MAX_LAYER_POINTS = 81, TENSOR_LAYER_ROUNDS = 3 };

enum { MAX_BUNDLE_TREES = 4096 };

/* Some columns of nodes, all of one height. */
typedef struct fraction_columns {
    column_run numerators, denominators;
    uint32_t count;
} fraction_columns;

/* Where a kernel writes such columns: each one's `rows` numerators, and then its denominators. */
typedef struct fraction_store {
    element *first;
    uint64_t rows;
} fraction_store;

INLINE element *stored_numerators(fraction_store store, uint64_t index) {
    return store.first + 2 * index * store.rows;
}

INLINE fraction_columns stored_fractions(fraction_store store, uint32_t count) {
    uint64_t bytes = store.rows * sizeof(element);
    fraction_columns stored = {{{(const char *)store.first, sizeof(element), true, true, false}, 2 * bytes},
                               {{(const char *)store.first, sizeof(element), true, true, false}, 2 * bytes},
                               count};
    if (store.first)
        stored.denominators.first.data += bytes;
    return stored;
}

/* Makes the next split.bits layers towards the root. */
typedef struct merge_job {
    fraction_columns from;
    subcube_split split;
    fraction_store to[MAX_MERGED_LAYERS];
    uint64_t *saw_bad_word;
} merge_job;

/* The children of the nodes of job->to[layer]. */
INLINE subcube_split merged_pairs(const merge_job *job, unsigned layer) {
    bool are_adjacent = job->split.subcube_step != 1;
    subcube_split pairs = {layer ? job->to[layer - 1].rows : job->split.rows, job->to[layer].rows,
                           are_adjacent ? 2u : 1u,
                           are_adjacent ? 1 : job->split.vertex_step << (job->split.bits - 1 - layer), 1};
    return pairs;
}

/* One tree's part in a pass. The sumcheck runs over parents, each of which has two children p0/q0 and p1/q1.
 * Its summand a * (p0 * q1 + p1 * q0) + b * q0 * q1 is u0 * q1 + u1 * q0, with u = a * p + b/2 * q. */
typedef struct layer_job {
    fraction_columns from;
    subcube_split children;  /* of the stored rows; without bits, a parent is just a row */
    subcube_split fold;      /* of the parents, by the pass's fold or by no bits */
    subcube_split look;      /* of the folded parents, by the pass's rounds or by none */
    fraction_store to;       /* NULL to drop the fold. A parent's children lie side by side */
    row_map place;           /* of a folded parent in `to` */
    uint64_t column_parents; /* if not 0, `to` is one column, in which the job's lie so far apart. No rounds
                                then */
    uint64_t first_column;   /* the index of its first one in the whole tree */
    row_map rest;            /* a look subcube's index in the whole tree, which has `rest_variables` bits */
    unsigned rest_variables;
    bool is_high;
    element numerator_weight, half_denominator_weight; /* a and b/2 */
    uint64_t *saw_bad_word;
} layer_job;

/* The jobs that have rounds add to one grid of 3^rounds points, where digit i of a point gives bit i of a
 * vertex the value 0, 1 or infinity. At each it is the sum, over columns and subcubes, of eq * summand, BUT
 * FOR A CONSTANT on the finite points: subcubes of padding add one, and may be left out or weighed at will.
 */
typedef struct layer_pass {
    const layer_job *jobs; /* host, as are the weights and the point */
    size_t job_count;
    unsigned fold_bits, rounds;
    const element *weights;
    /* eq's coordinates in the order of the rounds: of a job's rest, then of its column's index. */
    const element *point;
    unsigned variables;
    uint64_t *sums; /* ELEMENT_LIMBS words a point, added to */
    /* Host. If not NULL, the one job is a bundle: each column is a tree, with its own a and b/2 here, and eq
     * has no coordinates for its index. The sums are taken before the next such pass. */
    const element *tree_weights;
    bool may_use_tensor_cores;
    /* The jobs have no rounds, and each writes one column of a bundle: all of its tree's nodes in the order
     * of the rounds, so that its own columns follow each other, and the padding is stored. */
    bool joins_bundle;
} layer_pass;

/* The round of a bit of (column << rest_variables | subcube). */
INLINE unsigned round_of_bit(const layer_job *job, unsigned bit) {
    return job->is_high && bit < job->rest_variables ? job->rest_variables - 1 - bit : bit;
}
