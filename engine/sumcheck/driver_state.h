/* What the round driver keeps, and what it asks of its client. */
#pragma once

#include "engine/math/subgroup.h"
#include "schedule.h"

/* A step, with the memory of its location. */
typedef struct round_job {
    size_t table;
    const step *step;
    const element *stored; /* the fold that it reads; NULL for the client's own rows */
    element *out;          /* for its fold, or in a gather for all ranks' rows; NULL if that is recomputed */
    uint64_t *flag, *sums;
} round_job;

typedef struct round_ops {
    /* A fold and a sum, on a rank that has rows of the table. All that is queued has to run at the launch. */
    void (*queue)(void *client, const round_job *job);
    void (*launch)(void *client, const round_pass *pass, uint64_t *shared_sums);
    /* A step's sums over all ranks. Shared ones come once, with the first step that has any. */
    void (*take_sums)(void *client, size_t table, const step *done, const uint64_t *totals);
    /* Brings rows that were gathered for the host to the buffer that the next step reads. */
    void (*take_rows)(void *client, size_t table, const step *done, element *buffer, const element *rows);
    /* Collective. The error for a table whose flag was raised. */
    cubesum_status (*flagged_error)(void *client, size_t table, cubesum_error *error);
    activity on_device; /* what its passes there count as */
} round_ops;

typedef struct driver_table {
    element *buffers[LOCATIONS][2]; /* the client's */
    const step *next;
    const element *stored; /* in the end, its final values, on the host */
} driver_table;

typedef struct round_driver {
    cubesum_context *context;
    const field_ops *field;
    const round_ops *ops;
    void *client;
    result_buffer results;
    driver_table *tables;
    unsigned skip;
    char *mail; /* of the schedule's mail_bytes */
    /* The driver's own. */
    const round_schedule *schedule;
    const round_pass *next_pass;
    unsigned round; /* in which a skip counts as one for each of its variables */
    element challenges[CUBESUM_MAX_VARIABLES];
    element skip_weights[MAX_SKIP_POINTS]; /* in place of the first challenges */
} round_driver;
