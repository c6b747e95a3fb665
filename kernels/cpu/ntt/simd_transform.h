/* Small transforms, one a lane: a step of a large one, and the extension of a skip's subcubes. */
#pragma once

#include "kernels/cpu/vector/simd_strip.h"
#include "task.h"

/* From natural order to bit-reversed. roots[i] is the i-th power of a generator of 2^MAX_SKIP_BITS. */
static void transform_lanes(packed *values, unsigned bits, const fp *roots) {
    for (unsigned half = 1u << bits >> 1; half > 0; half /= 2) {
        for (packed *block = values; block < values + (1u << bits); block += (size_t)2 * half) {
            for (unsigned i = 0; i < half; i++) {
                packed difference = packed_sub(block[i], block[half + i]);
                block[i] = packed_add(block[i], block[half + i]);
                block[half + i] =
                    i ? packed_scale(difference, roots[(size_t)i * (SMALL_ROOTS / half)]) : difference;
            }
        }
    }
}

/* Each lane's factor for the parts of its block. */
static void find_twiddles(packed *twiddles, const ntt_step *step, uint64_t first) {
    fp common = step->shift;
    for (uint64_t block = ntt_block_of(step, first); block; block &= block - 1)
        common = fp_mul(common, step->bit_roots[__builtin_ctzll(block)]);
    packed ratio = packed_scale(packed_load((const char *)step->lane_roots), common);
    twiddles[0] = packed_broadcast(step->scale);
    for (unsigned i = 1; i < 1u << step->bits; i++)
        twiddles[i] = packed_mul(twiddles[i - 1], ratio);
}

/* Moves a strip's parts between vectors and the columns that start at `data`. */
INLINE void move_parts(packed *parts, char *data, uint64_t pitch, const ntt_step *step, strip lanes,
                       bool stores) {
    bool are_adjacent = power_of_two(step->low) >= LANES;
    size_t apart = sizeof(fp) << step->low;
    for (unsigned lane = 0; lane < (are_adjacent ? 1 : lanes.count); lane++) {
        uint64_t word = with_gap(lanes.first + lane, 0, step->low, step->bits);
        char *at =
            data + (word >> step->word_bits) * pitch + word % power_of_two(step->word_bits) * sizeof(fp);
        for (unsigned i = 0; i < 1u << step->bits; i++, at += apart) {
            char *own = (char *)&parts[i] + lane * sizeof(fp);
            if (are_adjacent && !stores)
                prefetch_line(at + (size_t)4 * CACHE_LINE_BYTES);
            if (are_adjacent)
                memcpy(stores ? at : own, stores ? own : at, sizeof(packed));
            else
                memcpy(stores ? at : own, stores ? own : at, sizeof(fp));
        }
    }
}

static void run_ntt_step(const ntt_step *step, uint64_t first, uint64_t end) {
    const ntt_columns *columns = &step->columns;
    packed parts[1 << MAX_STEP_BITS] = {0}, twiddles[1 << MAX_STEP_BITS], seen = packed_broadcast(0);
    for (uint64_t next = first; next < end; next += LANES) {
        if (next == first || ntt_block_of(step, next) != ntt_block_of(step, next - LANES))
            find_twiddles(twiddles, step, next);
        move_parts(parts, (char *)columns->from, columns->from_pitch, step, strip_from(next, end), false);
        for (unsigned i = 0; i < 1u << step->bits; i++) {
            seen = packed_watch(seen, parts[i]);
            parts[i] = packed_mul(parts[i], twiddles[i]);
        }
        transform_lanes(parts, step->bits, step->roots);
        move_parts(parts, columns->to, columns->to_pitch, step, strip_from(next, end), true);
    }
    report_words(step->saw_bad_word, packed_largest_lane(seen));
}

static void read_extended(packed *vertices, const extension_job *job, uint32_t index, const column *words,
                          strip subcubes, packed *seen) {
    if (words->data) {
        read_vertices(vertices, words, &job->split, subcubes, seen);
        return;
    }
    for (unsigned i = 0; i < 1u << job->split.bits; i++) {
        fp lanes[LANES];
        for (unsigned lane = 0; lane < LANES; lane++)
            lanes[lane] = extended_word(job, index, words, vertex_row(&job->split, subcubes.first + lane, i));
        vertices[i] = packed_load((const char *)lanes);
    }
}

/* A tile's line has room for a strip, or else is all that there is of one. */
static void store_coset(const extension_job *job, char *first, const packed *values, bool is_reversed) {
    unsigned bits = job->split.bits;
    uint64_t point_bytes = sample_point_bytes(&job->to);
    uint32_t line_bytes = sample_line_bytes(&job->to);
    for (unsigned i = 0; i < 1u << bits; i++, first += point_bytes) {
        const packed *words = &values[is_reversed ? reverse_bits(i, bits) : i];
        if (line_bytes >= sizeof *words)
            memcpy(first, words, sizeof *words);
        else
            memcpy(first, words, line_bytes);
    }
}

/* Two forward transforms give the values back in negated order, so one set of roots will do. */
static void extend_strip(const extension_task *task, uint32_t index, unsigned k, strip subcubes,
                         packed *seen) {
    const extension_job *job = task->job;
    unsigned bits = job->split.bits, size = 1u << bits, end_coset = job->to.columns[index].end_coset;
    column words = extended_words(job, index, k);
    packed vertices[EXT_DEGREE << MAX_SKIP_BITS], values[1 << MAX_SKIP_BITS];
    char *samples = sample_address(&job->to, subcubes.first - job->first_subcube, 0, index) +
                    (size_t)k * sample_line_bytes(&job->to);
    uint64_t coset_bytes = sample_point_bytes(&job->to) << bits;
    read_extended(vertices, job, index, &words, subcubes, seen);
    if (job->first_coset == 0) {
        for (unsigned i = 0; words.is_canonical && i < size; i++)
            values[i] = packed_from_canonical(vertices[i]);
        store_coset(job, samples, words.is_canonical ? values : vertices, false);
        samples += coset_bytes;
    }
    if (end_coset > 1)
        transform_lanes(vertices, bits, task->roots);
    for (unsigned coset = 1; coset < end_coset; coset++, samples += coset_bytes) {
        const fp *factors = task->factors.of[coset == 1 ? words.is_canonical : TO_NEXT_COSET];
        for (unsigned i = 0; i < size; i++) {
            packed *coefficient = &vertices[reverse_bits(size - i, bits)];
            values[i] = *coefficient = packed_scale(*coefficient, factors[i]);
        }
        transform_lanes(values, bits, task->roots);
        store_coset(job, samples, values, true);
    }
}

static void extend_subcubes(const extension_task *task, uint32_t index, uint64_t first, uint64_t end) {
    sampled_column wanted = task->job->to.columns[index];
    packed seen = packed_broadcast(0);
    for (uint64_t subcube = first; subcube < end && wanted.end_coset > 0; subcube += LANES)
        for (unsigned k = 0; k < (wanted.is_ext ? EXT_DEGREE : 1); k++)
            extend_strip(task, index, k, strip_from(subcube, end), &seen);
    report_words(task->job->saw_bad_word, packed_largest_lane(seen));
}
