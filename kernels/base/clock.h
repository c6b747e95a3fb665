#pragma once

#include <time.h>

/* Milliseconds since `*mark`, which moves to now. Start it at any value, and ignore the first lap. */
static inline double clock_lap_ms(double *mark) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double before = *mark;
    *mark = (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
    return *mark - before;
}
