/* A session whose claims are batched on the device. That needs their weights before the first pass, and an eq
 * point in each claim. The host then plays only a few polynomials, however many claims there are. */
#pragma once

#include "session_plan.h"
#include "table.h"

typedef struct batching_inputs {
    const element *weights; /* by the claims' places in the session */
    element sum;            /* that they must give */
} batching_inputs;

typedef struct batching {
    const session_plan *plan;
    table_tools *tools;
    table_prover *tables;
    const step **summed; /* each table's last step with rounds, or NULL */
    grid_batching *grids;
    skip_batching *skips;
    size_t result_words;                       /* of the pass that is running */
    element challenges[CUBESUM_MAX_VARIABLES]; /* by round; a skip's is the first */
    element *totals;                           /* of the steps whose rounds are not over */
    /* A claim without variables left is multiplied by each later one. This is the value of all such. */
    element ended;
    element sum;
    element *polynomial; /* of this round */
    size_t coefficient_count;
} batching;

/* Starts with the first three members, once the tables are open. */
cubesum_status batching_open(batching *self, arena *memory, const batching_inputs *inputs,
                             cubesum_error *error);

/* Where a table's steps add their own sums. */
uint64_t *batching_sums(const batching *self, size_t table, location where);

/* After all else of a pass, on every rank. */
void batching_launch(batching *self, const round_pass *pass, uint64_t *results);
void batching_take_totals(batching *self, const uint64_t *totals);

/* Finds this round's polynomial. False if that does not add up, as after a false zerocheck. */
bool batching_open_round(batching *self);

/* Before the driver does. */
void batching_bind(batching *self, element challenge);
