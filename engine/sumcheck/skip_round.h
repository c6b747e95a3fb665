/* The host's part of a univariate skip. A claim of degree d is summed on the first d cosets of the subgroup.
 */
#pragma once

#include "claim.h"

/* Of the sums on so many cosets. */
static inline size_t skip_words(unsigned cosets, unsigned skip) {
    return (size_t)cosets * ELEMENT_LIMBS << skip;
}

/* What the kernels leave out is, like a column, a polynomial with a value for each vertex of a subcube. These
 * are the values before the last row's vertex, on it, and after it. */
void skip_left_out(const claim_prover *claim, element values[3]);

/* As the claim's own calls, but that binding comes after its table's. */
const uint64_t *skip_take_sums(claim_prover *claim, const uint64_t *totals);
bool skip_open_round(claim_prover *claim);
void skip_bind(claim_prover *claim, element challenge);
