/* What the transforms of both back ends share.
 *
 * A transform of 2^n values finds the polynomial modulo X^M - c^M for ever smaller M. Once the top t bits of
 * the row index are done, the block at which they read u has c = shift * root^reverse_bits(u). A step of r
 * bits multiplies the block's part i of 2^r, which holds the multiples of X^(i * M / 2^r), by c to that
 * power. Then it is a plain transform of 2^r points across the parts. */
#pragma once

#include "column.h"
#include "kernels/ntt.h"
#include "selector.h"

/* The coefficients of an extension column are transformed alike, as the lowest bits of a word's index. */
INLINE unsigned coefficient_bits(const ntt_columns *columns) {
    static_assert(EXT_DEGREE == 2 || EXT_DEGREE == 4, "half the degree is its logarithm");
    return columns->value_bytes == sizeof(fp) ? 0 : EXT_DEGREE / 2;
}

/* The index of a word from `gap`, its `gap_bits` from bit `low` on, and from all its other bits. */
INLINE uint64_t with_gap(uint64_t others, uint64_t gap, unsigned low, unsigned gap_bits) {
    return ((others >> low << gap_bits | gap) << low) | (others & (power_of_two(low) - 1));
}

/* The powers of a job's `ratio` are applied by themselves, in lines: the rows that differ only in their top
 * LINE_BITS take consecutive powers. */
enum { LINE_BITS = 5 };

INLINE uint64_t lines_of(const ntt_columns *columns) {
    return power_of_two(columns->bits - min_u32(columns->bits, LINE_BITS));
}

/* `powers` is a buffer for `count` lines, which are adjacent. */
INLINE void scale_lines(const ntt_job *job, uint32_t index, uint64_t first, unsigned count, fp *powers) {
    const ntt_columns *columns = &job->columns;
    unsigned line_bits = min_u32(columns->bits, LINE_BITS), words = 1u << coefficient_bits(columns);
    fp ratio = ext_get(job->ratio, 0);
    for (unsigned i = 0; i < count; i++)
        powers[i] = fp_power(ratio, reverse_bits((uint32_t)first + i, columns->bits));
    for (unsigned step = 0; step < 1u << line_bits; step++) {
        uint64_t row = reverse_bits(step, line_bits) * lines_of(columns) + first;
        fp *word = (fp *)(columns->to + index * columns->to_pitch) + row * words;
        for (unsigned i = 0; i < count; i++) {
            for (unsigned k = 0; k < words; k++, word++)
                *word = fp_mul(*word, powers[i]);
            powers[i] = fp_mul(powers[i], ratio);
        }
    }
}

/* The factors for coefficient i of a subcube's polynomial. The first two rows take it, times the size of the
 * subcube, to that of the polynomial on coset 1; the second also from canonical to internal form. The last
 * takes it from one coset to the next. */
enum { TO_NEXT_COSET = 2 };

typedef struct coset_factors {
    fp of[TO_NEXT_COSET + 1][1 << MAX_SKIP_BITS];
} coset_factors;

static inline void find_coset_factors(coset_factors *factors, unsigned bits) {
    fp shift = fp_root(bits + COSET_BITS), power = FP_ONE;
    fp inverse_size = fp_from_canonical(FP_MODULUS - ((FP_MODULUS - 1) >> bits));
    for (unsigned i = 0; i < 1u << bits; i++, power = fp_mul(power, shift)) {
        factors->of[0][i] = fp_mul(power, inverse_size);
        factors->of[1][i] = fp_from_canonical(factors->of[0][i]);
        factors->of[TO_NEXT_COSET][i] = power;
    }
}

/* Coefficient k of what the job's column `index` is made from, as a base column. Selectors have no data. */
INLINE column extended_words(const extension_job *job, uint32_t index, unsigned k) {
    column source = {NULL, 0, false, false, false};
    if (index < job->from.count) {
        source = column_at(&job->from, index);
        source.data += k * sizeof(fp);
        source.is_ext = false;
    }
    return source;
}

INLINE fp extended_word(const extension_job *job, uint32_t index, const column *words, uint64_t row) {
    if (row >= job->split.rows)
        return 0;
    return ext_get(words->data ? column_load_as(words, row, false, false)
                               : selector_at(&job->selectors, index - job->from.count, row),
                   0);
}
