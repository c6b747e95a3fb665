/* Making the leaves of a table's lookups, and in the same sweep the first layers above them. Pointers are to
 * the back end's memory. */
#pragma once

#include "fractions.h"
#include "magnitudes.h"

enum { MAX_FUSED_LAYERS = 2 };

/* A column, times a base factor in internal form, times one of the job's powers. */
typedef struct leaf_term {
    uint64_t factor;
    uint32_t column, power;
} leaf_term;

/* A lookup's terms. Its denominator is gamma plus those up to the count's; the first ones have no column. */
typedef struct leaf_form {
    uint64_t count_constant;
    uint32_t first, first_value, first_count, end;
} leaf_form;

/* A dense column of `rows` numerators, and one of denominators, for each lookup. */
typedef struct leaf_store {
    char *numerators;
    element *denominators;
    uint64_t rows;
    bool has_ext_numerators;
} leaf_store;

typedef struct leaf_job {
    const column *columns;
    column_run computed; /* the columns from `column_count` on */
    uint64_t first_row;  /* of both, from which on they are read */
    uint32_t column_count, lookup_count;
    bool is_plain; /* all columns are base and dense */
    const leaf_term *terms;
    const leaf_form *forms;
    const element *powers;
    element gamma;
    /* By as many bits as layers are merged: the rows that the columns hold, and those that the stores do. */
    subcube_split held, whole;
    uint64_t first_subcube; /* of the former among the latter */
    row_map window;         /* from the latter to the rank's */
    /* Whatever is NULL is not stored, or not summed. The job of the counts needs no columns. */
    leaf_store leaves;
    fraction_store merged[MAX_FUSED_LAYERS];
    magnitude_job counts;
    uint64_t *saw_bad_word;
} leaf_job;
