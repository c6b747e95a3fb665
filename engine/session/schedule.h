/* The passes that take one table from its stored columns to their evaluations. They follow from shapes alone,
 * so every rank derives the same ones. */
#pragma once

#include "engine/context.h"
#include "engine/share.h"

/* A table starts on the main back end, split over the ranks. Once it is small it is gathered, and every rank
 * finishes it on the host. */
typedef enum site_id { SITE_MAIN, SITE_HOST, SITE_COUNT } site_id;

typedef enum fold_fate { FOLD_DROPPED, FOLD_KEPT, FOLD_GATHERED } fold_fate;

typedef struct step {
    site_id site;
    share input;
    unsigned fold_bits, rounds;
    fold_fate fate;
    unsigned buffer; /* which of a site's two takes the fold; a gathered one goes to the host's */
} step;

typedef struct table_shape {
    share share;
    uint32_t columns;
    size_t row_bytes;
    const bytecode *codes; /* one for each claim */
    size_t claim_count;
    unsigned first_round;
} table_shape;

/* `steps` has room for the table's variables plus 2. Returns how many there are. */
unsigned schedule_table(step *steps, const table_shape *table, const tuning *overrides);
