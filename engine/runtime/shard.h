/* Row ownership. The index bits that are bound last pick a row's rank, so folds never cross ranks. */
#pragma once

#include "engine/base/arguments.h"
#include "kernels/pass.h"

/* One rank's rows of a table, which it stores in the table's order. Padding follows, and is not stored. */
typedef struct shard {
    cubesum_order order;
    uint64_t height; /* of the whole table, as are the variables */
    unsigned variables;
    unsigned local_rounds; /* how many variables can be bound without another rank's rows */
    bool is_interleaved;   /* the rows of a rank are adjacent only once all those are bound */
    row_map map;
    uint64_t rows;
    unsigned slabs; /* 0 unless the ranks hold whole slabs of a commitment */
    bool is_placed; /* whole, however tall it is */
    bool is_split;  /* false if its owner holds the whole table */
    int owner;      /* of a table that is not split, and else 0 */
} shard;

shard shard_of_rank(cubesum_order order, uint64_t height, unsigned variables, int rank, int ranks);

shard shard_of_slabs(cubesum_order order, uint64_t height, unsigned variables, unsigned slabs, int rank,
                     int ranks);

/* A rank's slabs end where the next rank's begin. */
static inline unsigned shard_first_slab(unsigned slabs, int rank, int ranks) {
    unsigned holders = min_u32(slabs, (unsigned)ranks);
    return min_u32((unsigned)rank, holders) * slabs / holders;
}

/* The same table's shard of another rank, of any number. */
shard shard_on_rank(shard part, int rank, int ranks);

/* The same table, whole on `owner`. */
shard shard_placed(shard part, int owner, int rank);

/* These two are for a table that has not been folded. */
int shard_holder(shard part, uint64_t row, int ranks);
uint64_t shard_most_rows(shard part, unsigned folded_bits, int ranks);

/* Whole tables go to the last few ranks, which are the first to be left without a slab. */
enum { MOST_OWNERS = 16 };

static inline int shard_first_owner(int ranks) { return ranks > MOST_OWNERS ? ranks - MOST_OWNERS : 0; }

/* The work that each of those has been given, in any unit. */
typedef struct owner_loads {
    int ranks;
    double work[MOST_OWNERS];
} owner_loads;

/* Gives some work to the one that has least. */
int shard_choose_owner(owner_loads *loads, double work);

/* How many of the rank's rows come before a row of the whole table. */
uint64_t shard_rows_below(shard part, uint64_t row);

/* In high order: how many rows the rank would hold if the padding were stored. */
static inline uint64_t shard_padded_rows(shard part) { return part.map.run << part.local_rounds; }

/* The shard once `bits` more variables are bound, at most local_rounds. Inline, as small jobs feel the
 * copies. */
static inline shard shard_folded(shard before, unsigned bits) {
    shard after = before;
    after.variables -= bits;
    after.local_rounds -= bits;
    if (before.order == CUBESUM_LOW) {
        after.height = divide_up(before.height, power_of_two(bits));
        after.map.first >>= bits;
        after.rows = divide_up(before.rows, power_of_two(bits));
    } else {
        after.height = min_u64(before.height, power_of_two(after.variables));
        after.rows = min_u64(before.rows, shard_padded_rows(after));
    }
    return after;
}

/* The subcubes of rows that those variables merge. */
static inline subcube_split shard_subcubes(shard before, unsigned bits) {
    shard after = shard_folded(before, bits);
    if (before.order == CUBESUM_LOW)
        return (subcube_split){before.rows, after.rows, power_of_two(bits), 1, bits};
    return (subcube_split){before.rows, after.rows, 1, shard_padded_rows(after), bits};
}

/* The same shard of the table that has a row for each run of RUN_ROWS. The variables are variables_of. */
shard shard_of_runs(shard rows);

/* What a caller gets of the folded table: its own rows while they need no others, then all on rank 0. */
shard shard_as_read(shard whole, unsigned bound, int rank);

/* As the public headers describe it. */
cubesum_rows shard_public_rows(shard part);

/* Every row of the same table, as all ranks hold it after a gather. */
shard shard_gathered(shard part);
