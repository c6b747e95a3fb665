/* One thread's work on a commitment's cells. */
#pragma once

#include "column.h"
#include "kernels/cells.h"

INLINE column filled_column(const cell_fill *job, uint32_t index) {
    uint32_t word = job->first_word_column + index, words = job->from.first.is_ext ? EXT_DEGREE : 1;
    column source = column_of_run(&job->from, word / words);
    source.data += word % words * sizeof(fp);
    return source;
}

/* As it is stored. */
INLINE fp filled_word(const cell_fill *job, const column *source, uint64_t run, unsigned place) {
    if (run * RUN_ROWS + place >= job->rows)
        return 0;
    return ext_get(column_load_as(source, job->first_row + run * job->run_stride + place, false, false), 0);
}

typedef struct band_unit {
    uint64_t run;
    uint32_t first, end; /* of its columns */
} band_unit;

/* Without the columns whose run is left out. Those are at most the band's first and its last. */
INLINE band_unit unit_of_band(const run_band *band, uint64_t number) {
    uint32_t first = (uint32_t)(number / band->runs) * UNIT_COLUMNS;
    band_unit unit = {number % band->runs, first, min_u32(first + UNIT_COLUMNS, band->columns)};
    unit.first += band_place(band, unit.first, unit.run) >= band->end;
    unit.end -= unit.first < unit.end && band_place(band, unit.end - 1, unit.run) >= band->end;
    return unit;
}

INLINE ext factor_of_table_run(const run_factors *factors, uint64_t run) {
    return ext_mul(factors->low[run & (power_of_two(factors->low_bits) - 1)],
                   factors->high[run >> factors->low_bits]);
}

INLINE ext own_factor(const run_factors *factors, uint64_t run) {
    return factor_of_table_run(factors, factors->first + run * factors->step);
}

INLINE ext factor_before(const run_factors *factors, uint64_t run) {
    uint64_t own = factors->first + run * factors->step;
    return own ? ext_mul(factor_of_table_run(factors, own - 1), factors->before_scale)
               : factors->before_first;
}

INLINE void weigh_unit(const band_job *job, uint64_t number) {
    band_unit unit = unit_of_band(&job->band, number);
    ext own = own_factor(&job->factors, unit.run), of_second = element_zero();
    if (job->has_second_weights)
        of_second = ext_add(ext_mul(own, job->scales[1]),
                            ext_mul(factor_before(&job->factors, unit.run), job->scales[2]));
    ext_factor first = ext_prepare(ext_mul(own, job->scales[0])), second = ext_prepare(of_second);
    for (uint32_t index = unit.first; index < unit.end; index++) {
        ext_sum sum = ext_sum_zero();
        ext_sum_add_terms(&sum, job->weights[index][0], EXT_DEGREE, &first);
        if (job->has_second_weights)
            ext_sum_add_terms(&sum, job->weights[index][1], EXT_DEGREE, &second);
        job->out[band_place(&job->band, index, unit.run)] = ext_sum_reduce(&sum);
    }
}

INLINE uint32_t picked_words(const pick_job *job) {
    return job->column_count * (job->item_bytes / (uint32_t)sizeof(fp));
}

INLINE void pick_word(const pick_job *job, uint32_t pick, uint32_t word) {
    uint32_t item_words = job->item_bytes / sizeof(fp), index = job->indices[pick];
    if (index == PICK_NONE)
        return;
    fp *picked = (fp *)(job->picks + pick * job->pick_pitch) + word;
    fp *stored = (fp *)(job->columns + word / item_words * job->column_pitch) + (uint64_t)index * item_words +
                 word % item_words;
    if (job->scatters)
        *stored = *picked;
    else
        *picked = job->makes_canonical ? fp_to_canonical(*stored) : *stored;
}

INLINE void add_reversed_row(const reversed_sum *job, uint64_t row) {
    job->to[row] = ext_add(job->to[row], job->from[reverse_bits((uint32_t)row, job->bits)]);
}

/* A value that is out of range gets digits too, which then fail their constraint. */
INLINE void write_row_digits(const digit_job *job, uint64_t row) {
    column source = column_at(&job->values, job->index);
    fp largest = 0, one = job->out.first.is_canonical ? 1 : FP_ONE;
    uint64_t value = ext_get(column_canonical(&source, row, job->rows, false, &largest), 0);
    if (value >= job->last_bit)
        value = (value - job->last_weight) | job->last_bit;
    for (unsigned digit = 0; digit < job->digits; digit++) {
        column target = column_of_run(&job->out, digit);
        column_store(&target, row, ext_from_base(value >> digit & 1 ? one : 0));
    }
}
