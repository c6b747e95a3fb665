/* What is to be timed. */
#pragma once

#include "cubesum/proof.h"

/* A table whose sources have `height` rows, of which the first `period` repeat up to the statement's. */
typedef struct table_repeat {
    uint64_t height, period;
} table_repeat;

typedef enum bench_subject { BENCH_STATEMENT, BENCH_FRACTIONS, BENCH_NTT, BENCH_REDUCE } bench_subject;

/* Where a table that does not fit is streamed from. */
typedef enum bench_origin { BENCH_FROM_SOURCE, BENCH_FROM_HOST, BENCH_FROM_PINNED } bench_origin;

/* The sources are generators or callbacks. `repeats` is NULL or has one entry a table. */
typedef struct bench_job {
    bench_subject subject;
    const cubesum_statement *statement;
    const cubesum_data *data;
    const table_repeat *repeats;
    bench_origin origin;
} bench_job;
