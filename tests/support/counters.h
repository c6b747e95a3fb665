/* Zerochecks of tables that are easy to spoil. On row r of a counter, a is r, b is r + 10 and c is r^2. */
#pragma once

#include "naive.h"
#include "team.h"

enum { MOST_ROWS = 1100, MOST_VARIABLES = 11, MOST_CONSTRAINTS = 3 };

enum { A, B, C, COLUMN_COUNT };

typedef struct counter {
    cubesum_field field;
    const char *name;
    uint64_t height, cells[COLUMN_COUNT][MOST_ROWS];
} counter;

typedef struct batch {
    cubesum_field field;
    cubesum_order order;
    cubesum_alignment alignment;
    cubesum_program *program;
    counter tables[2];
    size_t table_count;
    cubesum_value start, weights[MOST_CONSTRAINTS], eq[MOST_VARIABLES], challenges[MOST_VARIABLES];
} batch;

/* Consecutive cases go through every field in both orders. The constraints are is_first * (b - start),
 * is_transition * (b' - a - 11) and c - a * a, until batch_constrain gives others. */
batch *batch_of_case(unsigned number);
void batch_destroy(batch *self);
void batch_constrain(batch *self, const char *const *texts, size_t count);
counter *batch_add_counter(batch *self, const char *name, uint64_t height);

/* A rank's work: the whole session of a batch. */
cubesum_status batch_play(cubesum_context *context, void *argument, cubesum_error *error);
