/* Cutting a rank's rows into chunks, for a table that is streamed. A chunk holds whole subcubes of the next
 * `bits` variables, so it folds as a table of its own. */
#pragma once

#include "engine/runtime/shard.h"

typedef struct chunk {
    uint64_t first_subcube, subcubes; /* the last of them may be padding */
    shard rows;                       /* good for shard_folded and shard_subcubes, as far as the bits go */
    row_map window;                   /* from its rows to the rank's */
} chunk;

/* The chunk of at most `most_subcubes` that begins at a subcube. It has no rows once the rank's are used up.
 */
chunk chunk_at(shard part, unsigned bits, uint64_t first_subcube, uint64_t most_subcubes);

/* From the chunk's subcubes to the table's, if `of_rank` leads there from the rank's. */
row_map chunk_subcube_map(const chunk *piece, row_map of_rank);

/* From the rank's rows to the chunk's. */
void chunk_narrow_selectors(const chunk *piece, selector_set *selectors);

/* Turns a pass over all of the rank's rows into that over one chunk, but for its fold. `folded` are the rows
 * that the pass sums. */
void chunk_narrow_pass(const chunk *piece, shard folded, table_pass *pass);
