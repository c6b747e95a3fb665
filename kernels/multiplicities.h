/* Counting how often each index occurs in some base columns. */
#pragma once

#include "pass.h"

typedef struct count_job {
    column_run indices;
    column_run enabled; /* a cell counts unless this is zero; without data, all count */
    uint32_t count;     /* of columns */
    uint64_t rows;
    row_map map;
    uint64_t *totals, entries;
    uint64_t *failure; /* raised to the failure_key of any row and column whose index is `entries` or more */
    uint64_t *saw_bad_word;
} count_job;
