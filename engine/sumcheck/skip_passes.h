/* The device's part of a univariate skip. In each turn one buffer is filled with the samples of some subcubes
 * of some tables, and the claims' programs run on those as on plain rows. */
#pragma once

#include "table.h"

typedef struct skip_turns {
    table_prover *table;
    table_pass whole; /* over all rows that are at hand */
    uint64_t *sums;
    uint64_t next_subcube, turns; /* both start at 0 */
} skip_turns;

/* Runs all turns of some tables, which share their launches. `jobs` is space for one a table. */
void skip_passes_run(skip_turns *tables, extension_job *jobs, size_t count);
