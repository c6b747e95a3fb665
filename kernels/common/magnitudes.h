/* One thread's part of a task that adds up counts as signed integers. */
#pragma once

#include "column.h"
#include "kernels/magnitudes.h"

typedef struct magnitudes {
    uint64_t positive, negative, largest;
} magnitudes;

INLINE magnitudes join_magnitudes(magnitudes a, magnitudes b) {
    magnitudes both = {add_magnitudes(a.positive, b.positive), add_magnitudes(a.negative, b.negative),
                       max_u64(a.largest, b.largest)};
    return both;
}

#ifdef __CUDACC__
/* The whole warp calls this. */
DEVICE magnitudes magnitudes_of_warp(magnitudes total) {
    for (unsigned distance = 1; distance < WARP_LANES; distance *= 2)
        total = join_magnitudes(total, {__shfl_xor_sync(~0u, total.positive, distance),
                                        __shfl_xor_sync(~0u, total.negative, distance),
                                        __shfl_xor_sync(~0u, total.largest, distance)});
    return total;
}
#endif

typedef struct magnitude_task {
    uint32_t index;
    column counts;
    uint64_t first, end;
} magnitude_task;

INLINE magnitude_task magnitude_task_of(const magnitude_job *job, uint64_t number) {
    uint32_t index = (uint32_t)(number % job->count);
    uint64_t first = number / job->count * MAGNITUDE_TASK_ROWS;
    magnitude_task task = {index, job->list ? job->list[index] : column_of_run(&job->run, index), first,
                           min_u64(first + MAGNITUDE_TASK_ROWS, job->rows)};
    return task;
}

/* A count above p / 2 is negative. Other passes look for words that are not below p. */
INLINE magnitudes magnitude_of(ext stored, bool is_canonical, bool is_ext) {
    fp word = is_canonical ? ext_get(stored, 0) : fp_to_canonical(ext_get(stored, 0));
    bool is_negative = word > FP_MODULUS / 2;
    uint64_t magnitude = is_negative ? FP_MODULUS - word : word;
    if (is_ext && !element_equal(stored, ext_from_base(ext_get(stored, 0))))
        magnitude = ENDLESS_MAGNITUDE;
    magnitudes one = {is_negative ? 0 : magnitude, is_negative ? magnitude : 0, magnitude};
    return one;
}

/* A GPU's thread has so many loads under way. */
enum { COUNTS_AT_ONCE = 8 };

INLINE magnitudes sum_magnitudes_as(const magnitude_task *task, unsigned lane, unsigned lanes, bool is_ext) {
    magnitudes total = {0, 0, 0};
    for (uint64_t row = task->first + lane; row < task->end; row += (uint64_t)COUNTS_AT_ONCE * lanes) {
        ext stored[COUNTS_AT_ONCE];
        UNROLL
        for (unsigned i = 0; i < COUNTS_AT_ONCE; i++)
            stored[i] = column_load_below(&task->counts, row + (uint64_t)i * lanes, task->end, is_ext, false);
        UNROLL
        for (unsigned i = 0; i < COUNTS_AT_ONCE; i++)
            total = join_magnitudes(total, magnitude_of(stored[i], task->counts.is_canonical, is_ext));
    }
    return total;
}

/* Over the task's rows lane, lane + lanes, and so on. */
INLINE magnitudes sum_magnitudes(const magnitude_task *task, unsigned lane, unsigned lanes) {
    return task->counts.is_ext ? sum_magnitudes_as(task, lane, lanes, true)
                               : sum_magnitudes_as(task, lane, lanes, false);
}

/* One thread does this with a whole task's total. False if a row is over the limit. */
INLINE bool add_to_magnitude_sums(const magnitude_job *job, uint32_t index, magnitudes total) {
    magnitude_sums *sums = &job->sums[index];
    uint64_t by_sign[2] = {total.positive, total.negative};
    UNROLL
    for (unsigned sign = 0; sign < 2; sign++) {
        add_to_word(&sums->limbs[sign][0], (uint32_t)by_sign[sign]);
        add_to_word(&sums->limbs[sign][1], by_sign[sign] >> 32);
    }
    add_to_word(&sums->excesses, total.largest > job->limits[index]);
    return total.largest <= job->limits[index];
}

/* A row over the limit is rare, so it is sought anew. */
INLINE void publish_magnitudes(const magnitude_job *job, const magnitude_task *task, magnitudes total) {
    if (add_to_magnitude_sums(job, task->index, total))
        return;
    uint64_t limit = job->limits[task->index];
    for (uint64_t row = task->first; row < task->end; row++) {
        ext stored = column_load_as(&task->counts, row, task->counts.is_ext, false);
        if (magnitude_of(stored, task->counts.is_canonical, true).largest > limit) {
            raise_word(job->failure, failure_key(row_map_at(job->map, job->first + row), task->index));
            return;
        }
    }
}
