/* A statement of three tables that a callback makes, whose claims can be chosen. On row r, a is r and b is
 * r^2; e is generated. */
#pragma once

#include "launch/plan/plan.h"
#include "team.h"

enum { RAGGED_TABLES = 3 };

/* The first table gives the tuples that the second takes, so with lookups those are equally tall. */
enum { WITH_PRODUCTS = 1, WITH_CONSTRAINTS = 2, WITH_LOOKUPS = 4, WITH_EVERYTHING = 7 };

/* Adds a skip of 3. */
enum { WITH_SKIP = 8 };

/* Makes all columns the witness's but the last of the first table. With lookups, a is a count too. */
enum { WITH_WITNESS = 16 };

/* Adds claims on the row index and a periodic column. With a witness, the first table also lists its squares,
 * and counts their uses. */
enum { WITH_DERIVED = 32 };

typedef struct ragged_shape {
    cubesum_field field;
    cubesum_order order;
    unsigned claims;
    uint64_t heights[RAGGED_TABLES];
} ragged_shape;

/* One rank's callback, which fails if it is asked for another rank's row. */
typedef struct ragged_reader {
    const struct ragged *job;
    cubesum_rows own;
    uint64_t calls, rows, failing_call;
} ragged_reader;

typedef struct ragged_rank {
    ragged_reader readers[RAGGED_TABLES];
    cubesum_source sources[2 * RAGGED_TABLES];
    cubesum_data data;
    rank_usage usage; /* of its last proof */
} ragged_rank;

typedef struct ragged {
    ragged_shape shape;
    cubesum_statement *statement;
    cubesum_proof *expected;
    uint64_t wrong_row; /* b is off by one there, unless this is 0 */
    ragged_rank ranks[MAX_TEAM];
} ragged;

cubesum_status ragged_statement(cubesum_statement **statement, ragged_shape shape, cubesum_error *error);

/* With its proof from one CPU rank. */
ragged *ragged_create(ragged_shape shape);
void ragged_destroy(ragged *self);

/* Consecutive cases go through every field in both orders. */
ragged_shape ragged_case(unsigned number, unsigned claims, uint64_t tallest);

const cubesum_data *ragged_data(ragged *self, const cubesum_context *context);

/* A rank's work. Proving fails unless it gives the expected bytes. */
cubesum_status ragged_prove(cubesum_context *context, void *job, cubesum_error *error);
cubesum_status ragged_verify(cubesum_context *context, void *job, cubesum_error *error);

/* For the team as it is tuned and limited. */
plan_report ragged_plan(ragged *self, team *ranks);
