/* Number-theoretic transforms: of whole columns, and of the subcubes of a univariate skip. */
#pragma once

#include "pass.h"

/* Dense columns of 2^bits values, aligned as those are. `to` is `from`, or does not overlap it. */
typedef struct ntt_columns {
    const char *from;
    char *to;
    uint64_t from_pitch, to_pitch;
    uint32_t count;
    unsigned bits, value_bytes;
} ntt_columns;

/* For the sweeps after the first. */
static inline void go_on_in_place(ntt_columns *columns) {
    columns->from = columns->to;
    columns->from_pitch = columns->to_pitch;
}

/* Row reverse_bits(k) becomes scale * ratio^k times the sum over i of row i * (shift * root^k)^i. The root is
 * the subgroup's generator, or its inverse. The three factors lie in the base field. */
typedef struct ntt_job {
    ntt_columns columns;
    bool is_inverse;
    element shift, scale, ratio;
    uint64_t *saw_bad_word; /* may be NULL */
} ntt_job;

/* Coset t of the subgroup of size 2^k is shifted by the t-th power of the generator of 2^(k + COSET_BITS). So
 * there is one for each degree. */
enum { MAX_SKIP_BITS = MAX_FOLD_BITS, COSET_BITS = 5 };

/* Takes each subcube's vertices for a polynomial's values on the subgroup, and gives those on some cosets. */
typedef struct extension_job {
    column_set from;
    subcube_split split;
    uint64_t first_subcube, subcubes;
    unsigned first_coset; /* 0 or 1, whose first point is the store's */
    sample_store to;      /* any columns beyond those of `from` are the selectors */
    selector_set selectors;
    uint64_t *saw_bad_word;
} extension_job;
