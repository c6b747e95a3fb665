/* The sweeps over a commitment's cells, on vectors of a run's places. */
#pragma once

#include "kernels/common/cells.h"
#include "kernels/cpu/runtime/state.h"
#include "kernels/field/packed/packed.h"

enum { RUN_VECTORS = RUN_ROWS / LANES, RUN_BYTES = RUN_ROWS * sizeof(fp) };

static void fill_runs(const cell_fill *job, uint32_t index, uint64_t first, uint64_t end) {
    column source = filled_column(job, index);
    packed seen = packed_broadcast(0);
    for (uint64_t run = first; run < end; run++) {
        uint64_t place = band_place(&job->band, index, run);
        if (place >= job->band.end)
            continue;
        fp *to = (fp *)(job->cells + place * RUN_BYTES);
        const char *from = (const char *)to;
        if (source.stride == sizeof(fp) && (run + 1) * RUN_ROWS <= job->rows)
            from = source.data + (job->first_row + run * job->run_stride) * sizeof(fp);
        else
            for (unsigned i = 0; i < RUN_ROWS; i++)
                to[i] = filled_word(job, &source, run, i);
        for (size_t i = 0; i < RUN_ROWS; i += LANES) {
            packed words = packed_load(from + i * sizeof(fp));
            seen = packed_watch(seen, words);
            words = source.is_canonical ? packed_from_canonical(words) : words;
            memcpy(to + i, &words, sizeof words);
        }
    }
    report_words(job->saw_bad_word, packed_largest_lane(seen));
}

/* The sum of `count` vectors of cells, `pitch` bytes apart, times weights that are `step` apart. */
static void weigh_vectors(packed *total, const char *cells, uint64_t pitch, const ext *weights, size_t step,
                          uint64_t count) {
    packed_sum sums[EXT_DEGREE];
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_zero();
    for (uint64_t i = 0; i < count; i++) {
        packed words = packed_load(cells + i * pitch);
        UNROLL_ANYWHERE
        for (int k = 0; k < EXT_DEGREE; k++)
            sums[k] = packed_sum_trim(packed_sum_add_scaled(sums[k], words, ext_get(weights[i * step], k)));
    }
    for (int k = 0; k < EXT_DEGREE; k++)
        total[k] = packed_sum_reduce(sums[k]);
}

static void add_product(packed *total, const packed *words, ext factor) {
    packed product[EXT_DEGREE];
    for (int k = 0; k < EXT_DEGREE; k++)
        product[k] = packed_broadcast(ext_get(factor, k));
    packed_ext_mul(product, words, product);
    for (int k = 0; k < EXT_DEGREE; k++)
        total[k] = packed_add(total[k], product[k]);
}

static void sum_units(const band_job *job, uint64_t first, uint64_t end) {
    packed totals[BAND_TERMS][RUN_VECTORS][EXT_DEGREE] = {0}, weighed[EXT_DEGREE];
    unsigned terms = job->has_second_weights ? BAND_TERMS : 1;
    for (uint64_t number = first; number < end; number++) {
        band_unit unit = unit_of_band(&job->band, number);
        if (unit.first == unit.end)
            continue;
        const char *cells = job->cells + band_place(&job->band, unit.first, unit.run) * RUN_BYTES;
        ext own = own_factor(&job->factors, unit.run);
        ext before = terms > 1 ? factor_before(&job->factors, unit.run) : own;
        for (size_t v = 0; v < RUN_VECTORS; v++) {
            for (unsigned term = 0; term < terms; term++) {
                if (term < 2)
                    weigh_vectors(weighed, cells + v * sizeof(packed), job->band.pitch * RUN_BYTES,
                                  &job->weights[unit.first][term], 2, unit.end - unit.first);
                add_product(totals[term][v], weighed, term < 2 ? own : before);
            }
        }
    }
    ext sums[BAND_TERMS * RUN_ROWS];
    for (size_t v = 0; v < (size_t)terms * RUN_VECTORS; v++)
        packed_store_elements(sums + v * LANES, totals[v / RUN_VECTORS][v % RUN_VECTORS]);
    cpu_publish(job->sums, sums, terms * RUN_ROWS);
}

static void fold_runs(const run_fold *job, uint64_t first, uint64_t end) {
    packed weights[RUN_VECTORS][EXT_DEGREE];
    for (size_t v = 0; v < RUN_VECTORS; v++)
        packed_load_elements(weights[v], (const char *)(job->weights + v * LANES), sizeof(ext));
    for (uint64_t run = first; run < end; run++) {
        packed_total totals[EXT_DEGREE] = {0};
        for (size_t v = 0; v < RUN_VECTORS; v++) {
            packed words = packed_load(job->cells + run * RUN_BYTES + v * sizeof(packed));
            UNROLL_ANYWHERE
            for (int k = 0; k < EXT_DEGREE; k++)
                totals[k] = packed_total_add(totals[k], &words, &weights[v][k], 1);
        }
        for (int k = 0; k < EXT_DEGREE; k++)
            ext_set(&job->out[run], k, packed_total_reduce(totals[k]));
    }
}

/* So many lanes at a time are streams that the prefetcher follows. */
enum { LANES_AT_ONCE = 16 };

static void sum_lanes(const lane_sum *job, uint64_t first, uint64_t end) {
    uint64_t pitch = job->length * sizeof(fp);
    for (uint64_t lane = 0; lane < job->count; lane += LANES_AT_ONCE) {
        for (uint64_t row = first; row < end; row += LANES) {
            packed total[EXT_DEGREE], before[EXT_DEGREE] = {0};
            weigh_vectors(total, job->cells + lane * pitch + row * sizeof(fp), pitch, job->weights + lane, 1,
                          min_u64(LANES_AT_ONCE, job->count - lane));
            if (job->adds || lane > 0)
                packed_load_elements(before, (const char *)(job->out + row), sizeof(ext));
            for (int k = 0; k < EXT_DEGREE; k++)
                total[k] = packed_add(total[k], before[k]);
            packed_store_elements(job->out + row, total);
        }
    }
}
