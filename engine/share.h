/* Row ownership. The index bits that are bound last pick a row's rank, so folds never cross ranks. */
#pragma once

#include "cubesum/source.h"
#include "kernels/pass.h"

/* One rank's rows of a table, which it stores in the table's order. Padding follows, and is not stored. */
typedef struct share {
    cubesum_order order;
    uint64_t height; /* of the whole table, as are the variables */
    unsigned variables;
    unsigned local_rounds; /* how many variables can be bound without another rank's rows */
    bool is_interleaved;   /* the rows of a rank are adjacent only once all those are bound */
    row_map map;
    uint64_t rows;
} share;

/* ceil(log2 height). */
unsigned variables_of(uint64_t height);

share share_of_rank(cubesum_order order, uint64_t height, unsigned variables, int rank, int ranks);

/* The same table's share of another rank, of any number. */
share share_dealt_to(share part, int rank, int ranks);

/* False if rank 0 holds the whole table. */
bool share_is_split(uint64_t height, int ranks);

/* How many of the rank's rows come before a row of the whole table. */
uint64_t share_rows_below(share part, uint64_t row);

/* In high order: how many rows the rank would hold if the padding were stored. */
uint64_t share_padded_rows(share part);

/* The share once `bits` more variables are bound, at most local_rounds. */
share share_folded(share before, unsigned bits);

/* The groups of rows that those variables merge. */
grouping share_grouping(share before, unsigned bits);

/* The same share of the table that has a row for each run of RUN_ROWS. The variables are variables_of. */
share share_of_runs(share rows);

/* What a caller gets of the folded table: its own rows while they need no others, then all on rank 0. */
share share_as_read(share whole, unsigned bound, int rank);

/* As the public headers describe it. */
cubesum_rows rows_of_share(share part);

/* Every row of the same table, as all ranks hold it after a gather. */
share share_gathered(share part);
