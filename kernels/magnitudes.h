/* Adding up lookups' counts as signed integers, where the field would let them wrap. */
#pragma once

#include "pass.h"

/* That of a value outside the base field, and of a sum that has overflowed. It is above every p. */
#define ENDLESS_MAGNITUDE UINT64_MAX

/* A task takes so many rows of one column, and adds one limb to each word. So 2^40 rows cannot wrap one. */
enum { MAGNITUDE_TASK_ROWS = 2048 };

/* A column's results. They add up over tasks and ranks. */
typedef struct magnitude_sums {
    uint64_t limbs[2][2]; /* of the positive counts, and of the negative ones; the low 32 bits first */
    uint64_t excesses;    /* not 0 if a row is over the column's limit */
} magnitude_sums;

enum { MAGNITUDE_WORDS = sizeof(magnitude_sums) / sizeof(uint64_t) };

typedef struct magnitude_job {
    const column *list; /* or, without one, a run */
    column_run run;
    uint32_t count;       /* of columns */
    uint64_t first, rows; /* the columns hold so many of the rank's rows, from `first` on */
    row_map map;
    const uint64_t *limits;
    magnitude_sums *sums;
    uint64_t *failure; /* raised to the failure_key of any row and column that is over its limit */
} magnitude_job;

INLINE uint64_t magnitude_tasks(const magnitude_job *job) {
    return divide_up(job->rows, MAGNITUDE_TASK_ROWS) * job->count;
}

INLINE uint64_t add_magnitudes(uint64_t a, uint64_t b) { return a + b < a ? ENDLESS_MAGNITUDE : a + b; }
