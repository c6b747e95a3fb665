/* Folding a strip of rows. */
#pragma once

#include "kernels/common/fold.h"
#include "simd_strip.h"

/* Two words, as many as a sum takes between trims, each times the coefficients of its weight. */
INLINE void weigh_pair(packed_sum *sums, const packed *words, const fp *first, const fp *second) {
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] =
            packed_sum_add_scaled(packed_sum_add_scaled(sums[k], words[0], first[k]), words[1], second[k]);
}

INLINE void trim_all(packed_sum *sums) {
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_trim(sums[k]);
}

/* The coefficients of weight * x^power. */
INLINE const fp *shifted(const ext_factor *weight, int power) {
    return &weight->entries[EXT_DEGREE - 1 - power];
}

/* New sums take a whole vertex before their first trim. */
INLINE void weigh_vertex(packed_sum *sums, const packed *words, const ext_factor *weight, bool are_new) {
    static_assert(EXT_DEGREE == 2 || EXT_DEGREE == 4, "new sums take up to four words, in pairs");
#pragma GCC unroll 2
    for (int i = 0; i < EXT_DEGREE; i += 2) {
        weigh_pair(sums, words + i, shifted(weight, i), shifted(weight, i + 1));
        if (!are_new || i + 2 == EXT_DEGREE)
            trim_all(sums);
    }
}

INLINE void weigh_value(packed_sum *sums, const packed *words, const ext_factor *weight, bool is_ext,
                        bool are_new) {
    if (is_ext) {
        weigh_vertex(sums, words, weight, are_new);
        return;
    }
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_add_scaled(sums[k], words[0], shifted(weight, 0)[k]);
    if (!are_new)
        trim_all(sums);
}

INLINE void weigh_words(packed *folded, const ext_factor *weights, size_t vertices, const packed *words,
                        bool is_ext, upcoming later) {
    packed_sum sums[EXT_DEGREE];
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_zero();
    if (is_ext) {
        prefetch_piece(later, 0, true);
        weigh_vertex(sums, words, weights, true);
    }
    for (size_t i = 1; is_ext && i < vertices; i++) {
        prefetch_piece(later, i, true);
        weigh_vertex(sums, words + i * EXT_DEGREE, &weights[i], false);
    }
    for (size_t i = 0; !is_ext && i < vertices; i += 2) {
        prefetch_piece(later, i, false);
        prefetch_piece(later, i + 1, false);
        weigh_pair(sums, words + i, shifted(&weights[i], 0), shifted(&weights[i + 1], 0));
        trim_all(sums);
    }
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        folded[k] = packed_sum_reduce(sums[k]);
}

/* Rows of the folded column, as extension values that are still in the column's form. */
static void fold_strip_before(packed *folded, const subcube_split *fold, const ext_factor *weights,
                              const column *source, strip rows, upcoming later, packed *seen) {
    packed words[EXT_DEGREE << MAX_FOLD_BITS];
    read_vertices(words, source, fold, rows, seen);
    if (fold->bits == 0)
        for (unsigned k = 0; k < EXT_DEGREE; k++)
            folded[k] = k < column_width(source) ? words[k] : packed_broadcast(0);
    else
        weigh_words(folded, weights, power_of_two(fold->bits), words, source->is_ext, later);
}

INLINE void fold_strip(packed *folded, const subcube_split *fold, const ext_factor *weights,
                       const column *source, strip rows, packed *seen) {
    fold_strip_before(folded, fold, weights, source, rows, upcoming_after(source, fold, rows), seen);
}

INLINE void to_internal_form(packed *words, const column *source) {
    for (int k = 0; source->is_canonical && k < EXT_DEGREE; k++)
        words[k] = packed_from_canonical(words[k]);
}

static void keep_fold(const sweep *s, column_tile tile) {
    const table_pass *pass = &s->pass;
    packed seen = packed_broadcast(0), folded[EXT_DEGREE];
    for (uint32_t index = tile.first_column; index < tile.end_column; index++) {
        column source = column_at(&pass->columns, index);
        for (uint64_t row = tile.first; row < tile.end; row += LANES) {
            strip rows = strip_from(row, tile.end);
            fold_strip_before(folded, &pass->fold, s->weights, &source, rows,
                              upcoming_in_tile(&pass->columns, &pass->fold, &tile, index, row), &seen);
            to_internal_form(folded, &source);
            write_strip(pass->out + index * pass->out_pitch, folded, rows);
        }
    }
    report_words(pass->saw_bad_word, packed_largest_lane(seen));
}
