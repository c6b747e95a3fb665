/* Folding a strip of rows. */
#pragma once

#include "kernels/sweep/fold.h"
#include "strip.h"

/* Two words, as many as a sum takes between trims, each times the coefficients of its weight. */
INLINE void weigh_pair(packed_sum *sums, const packed *words, const fp *first, const fp *second) {
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++) {
        sums[k] = packed_sum_add_scaled(sums[k], words[0], first[k]);
        sums[k] = packed_sum_trim(packed_sum_add_scaled(sums[k], words[1], second[k]));
    }
}

/* The coefficients of weight * x^power. */
INLINE const fp *shifted(const ext_factor *weight, int power) {
    return &weight->entries[EXT_DEGREE - 1 - power];
}

INLINE void weigh_words(packed *folded, const sweep *s, const packed *words, bool is_ext) {
    const ext_factor *weight = s->weights, *end = weight + power_of_two(s->pass.fold.bits);
    packed_sum sums[EXT_DEGREE];
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_zero();
    for (; is_ext && weight < end; weight++)
        for (int i = 0; i < EXT_DEGREE; i += 2, words += 2)
            weigh_pair(sums, words, shifted(weight, i), shifted(weight, i + 1));
    for (; !is_ext && weight < end; weight += 2, words += 2)
        weigh_pair(sums, words, shifted(weight, 0), shifted(weight + 1, 0));
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        folded[k] = packed_sum_reduce(sums[k]);
}

/* Rows of the folded column, as extension values that are still in the column's form. */
static void fold_strip(packed *folded, const sweep *s, const column *source, strip rows, packed *seen) {
    packed words[EXT_DEGREE << MAX_FOLD_BITS];
    read_members(words, source, &s->pass.fold, rows, seen);
    if (s->pass.fold.bits == 0)
        for (unsigned k = 0; k < EXT_DEGREE; k++)
            folded[k] = k < column_width(source) ? words[k] : packed_broadcast(0);
    else
        weigh_words(folded, s, words, source->is_ext);
}

static void keep_strip(ext *out, const sweep *s, const column *source, strip rows, packed *seen) {
    packed folded[EXT_DEGREE];
    fold_strip(folded, s, source, rows, seen);
    for (int k = 0; source->is_canonical && k < EXT_DEGREE; k++)
        folded[k] = packed_from_canonical(folded[k]);
    ext partial[LANES];
    packed_store_elements(rows.count == LANES ? out + rows.first : partial, folded);
    for (unsigned lane = 0; rows.count < LANES && lane < rows.count; lane++)
        out[rows.first + lane] = partial[lane];
}
