/* A program's part in a pass, as its kernels see it. A thread takes one point of the grid for some subcubes,
 * and some of the pieces. */
#pragma once

#include "kernels/pass.h"

enum { MAX_CORNERS = 1 << MAX_INTERPRETED_ROUNDS, COMPILED_BLOCK_THREADS = 128 };

/* Thread (slice * points + point) * 2^lane_bits + lane starts at subcube first_subcube + slice * tile + lane,
 * and takes `turns` strides over all slices. So a warp reads adjacent rows, and the next warps read them
 * again. A tile has 2^lane_bits subcubes, times as many as a thread takes at once. */
typedef struct thread_plan {
    uint64_t first_subcube, end_subcube, turns;
    unsigned lane_bits, points, slices;
    unsigned blocks; /* that these threads take */
} thread_plan;

typedef struct program_job {
    column_set columns;
    const uint32_t *next_places;
    subcube_split look;
    sample_store samples; /* from the first point of the grid on; without data in any other pass */
    row_map rest;
    unsigned rest_variables, degree;
    known_points known;
    thread_plan threads;
    const element *constants, *eq_factors; /* the latter NULL without eq */
    uint64_t *sums, *saw_bad_word;
    element at_zero;
    selector_set selectors;
} program_job;

INLINE bool job_has_sums(const program_job *job) { return job->look.bits > 0 || job->samples.data; }
