/* Extending a skip's subcubes to their cosets, one a lane. */
#pragma once

#include "kernels/cpu/vector/simd_samples.h"
#include "simd_transform.h"

static void read_extended(packed *vertices, const extension_job *job, uint32_t index, const column *words,
                          strip subcubes, packed *seen) {
    if (words->data) {
        read_vertices(vertices, words, &job->split, subcubes, seen);
        return;
    }
    unsigned size = 1u << job->split.bits;
    uint64_t last_row = vertex_row(&job->split, subcubes.first + LANES - 1, size - 1);
    bool is_constant =
        last_row < job->split.rows && selector_is_flat(&job->selectors, index - job->from.count,
                                                       vertex_row(&job->split, subcubes.first, 0), last_row);
    for (unsigned i = 0; i < size; i++) {
        fp lanes[LANES];
        for (unsigned lane = 0; lane < (is_constant ? 1 : LANES); lane++)
            lanes[lane] = extended_word(job, index, words, vertex_row(&job->split, subcubes.first + lane, i));
        vertices[i] = is_constant ? packed_broadcast(lanes[0]) : packed_load((const char *)lanes);
    }
}

/* One coefficient of a column, on one strip. */
typedef struct sample_target {
    const extension_task *task;
    uint64_t subcube; /* within the tile */
    uint32_t index;
    unsigned word;
} sample_target;

/* `order` may be NULL for the natural one. */
INLINE void store_coset(sample_target to, unsigned coset, const packed *values, const uint8_t *order) {
    const extension_job *job = to.task->job;
    unsigned size = 1u << job->split.bits, first_point = (coset - job->first_coset) * size;
    for (unsigned done = 0; done < size; done += GROUP_POINTS) {
        sample_lines at = sample_lines_at(&job->to, to.subcube, first_point + done, to.index);
        char *line = to.task->samples + at.offset + (size_t)to.word * at.word_step;
        for (unsigned i = done; i < min_u32(size, done + GROUP_POINTS); i++, line += at.point_step) {
            const packed *words = &values[order ? order[i] : i];
            if (at.point_step == sizeof *words)
                memcpy(line, words, sizeof *words);
            else
                memcpy(line, words, at.point_step);
        }
    }
}

/* Two forward transforms give the values back in negated order, so one set of roots will do. */
static void extend_strip(sample_target to, strip subcubes, upcoming later, packed *seen) {
    const extension_job *job = to.task->job;
    const extension_tables *tables = to.task->tables;
    unsigned bits = job->split.bits, size = 1u << bits, end_coset = job->to.columns[to.index].end_coset;
    column words = extended_words(job, to.index, to.word);
    packed vertices[EXT_DEGREE << MAX_SKIP_BITS], values[1 << MAX_SKIP_BITS];
    read_extended(vertices, job, to.index, &words, subcubes, seen);
    for (unsigned i = 0; job->first_coset == 0 && words.is_canonical && i < size; i++)
        values[i] = packed_from_canonical(vertices[i]);
    if (job->first_coset == 0)
        store_coset(to, 0, words.is_canonical ? values : vertices, NULL);
    if (end_coset > 1)
        transform_lanes(vertices, bits, tables->roots);
    for (unsigned coset = 1; coset < end_coset; coset++) {
        const fp *factors = tables->factors.of[coset == 1 ? words.is_canonical : TO_NEXT_COSET];
        for (unsigned i = 0; i < size; i++) {
            packed *coefficient = &vertices[tables->reversed[-i & (size - 1)]];
            if (coset == 1)
                prefetch_piece(later, i, false);
            values[i] = *coefficient = packed_scale(*coefficient, factors[i]);
        }
        transform_lanes(values, bits, tables->roots);
        store_coset(to, coset, values, tables->reversed);
    }
}

static void extend_subcubes(const extension_task *task) {
    const extension_job *job = task->job;
    column_tile tile = task->tile, rows = tile;
    rows.first += job->first_subcube;
    rows.end += job->first_subcube;
    rows.end_column = min_u32(tile.end_column, job->from.count);
    packed seen = packed_broadcast(0);
    for (uint32_t index = tile.first_column; index < tile.end_column; index++) {
        sampled_column wanted = job->to.columns[index];
        for (uint64_t subcube = rows.first; subcube < rows.end && wanted.end_coset > 0; subcube += LANES) {
            upcoming later = index < rows.end_column
                                 ? upcoming_in_tile(&job->from, &job->split, &rows, index, subcube)
                                 : (upcoming){task->samples, 0};
            for (unsigned k = 0; k < (wanted.is_ext ? EXT_DEGREE : 1); k++)
                extend_strip((sample_target){task, subcube - rows.first, index, k},
                             strip_from(subcube, rows.end), later, &seen);
        }
    }
    report_words(job->saw_bad_word, packed_largest_lane(seen));
}
