/* Where a rank's time goes: what `phases_ms` reports, and what a profiler sees. The context keeps count. */
#pragma once

#include "cubesum/context.h"

typedef enum activity {
    ACTIVITY_COUNTING,
    ACTIVITY_COMMIT,
    ACTIVITY_GRINDING,
    ACTIVITY_LEAVES,
    ACTIVITY_TREES,
    ACTIVITY_GKR,
    ACTIVITY_SUMCHECK,
    ACTIVITY_OPENING,
    ACTIVITY_HOST,    /* whatever is no other */
    ACTIVITY_WAITING, /* for other ranks, which the communicator counts */
    ACTIVITIES
} activity;

extern const char *const activity_names[ACTIVITIES];

typedef struct activity_times {
    double ms[ACTIVITIES];
} activity_times;

/* Some work of the device's, from when the first of it is queued until its results are there. It leaves out
 * the waiting and the other spans within it. One of ACTIVITY_HOST does nothing. */
typedef struct activity_span {
    cubesum_context *context;
    activity kind;
    double start, counted_before;
} activity_span;

activity_span activity_begin(cubesum_context *context, activity kind);
void activity_end(activity_span *span);

/* Splits the `total_ms` that have passed since the last call, and starts to count anew. */
activity_times activity_take_times(cubesum_context *context, double total_ms);
