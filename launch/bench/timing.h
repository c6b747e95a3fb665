/* The times of a benchmark's runs. */
#pragma once

#include "engine/runtime/activity.h"

#include <stdlib.h>

/* A GPU's short runs are noisy and cheap, so small statements get more of them. */
enum { FEW_RUNS = 9, MANY_RUNS = 99 };

typedef struct timing {
    double ms;
    activity_times parts;
} timing;

static inline int timing_compare(const void *a, const void *b) {
    double x = ((const timing *)a)->ms, y = ((const timing *)b)->ms;
    return (x > y) - (x < y);
}

static inline timing timing_median(timing *times, unsigned runs) {
    qsort(times, runs, sizeof *times, timing_compare);
    return times[runs / 2];
}
