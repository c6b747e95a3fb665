/* Trees of known fractions, proved through <cubesum/gkr.h> and checked by the book. */
#pragma once

#include "matrix.h"
#include "team.h"

enum { MAX_GROVE_TREES = 6, MAX_GROVE_VALUES = 4096 };

typedef struct value_list {
    cubesum_value values[MAX_GROVE_VALUES];
    size_t count;
} value_list;

/* What one party saw. Its exchange gives the grove's challenges in order, and notes the messages. */
typedef struct gkr_outcome {
    const struct grove *whole;
    size_t drawn;
    value_list messages, proof;
    cubesum_tree_claim claims[MAX_GROVE_TREES];
} gkr_outcome;

typedef struct grove {
    cubesum_field field;
    cubesum_order order;
    cubesum_tree trees[MAX_GROVE_TREES];
    matrix numerators[MAX_GROVE_TREES], denominators[MAX_GROVE_TREES];
    size_t tree_count;
    cubesum_value challenges[MAX_GROVE_VALUES];
    gkr_outcome outcomes[MAX_TEAM];
} grove;

grove *grove_create(cubesum_field field, cubesum_order order);
void grove_destroy(grove *self);
/* `types` has "b" or "e" for the numerators, and then for the denominators, none of which is 0. */
void grove_add_tree(grove *self, uint64_t height, size_t columns, const char *types);

/* Empties the outcome, and makes it the transcript. */
cubesum_gkr_config grove_config(const grove *self, gkr_outcome *outcome);

/* A rank's work: fills its outcome. */
cubesum_status grove_prove(cubesum_context *context, void *argument, cubesum_error *error);

/* naive_gkr.c: checks the messages and claims against whole padded layers. */
void check_outcome_by_the_book(const gkr_outcome *outcome);
