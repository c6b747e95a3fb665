/* Rank 0's books on a job of many proofs. It stores each proof as it comes, tells of it, and makes the
 * report. */
#pragma once

#include "outcome.h"
#include "proof_folder.h"

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct ledger {
    const options *chosen;
    int ranks;
    proof_folder folder;
    proof_record *earlier; /* for each statement */
    json_t *entries;       /* of the report, for each statement; null while it is open */
    json_t *summed_ms;
    size_t proved, kept, failed;
    cubesum_status worst;
} ledger;

enum { ALL_RANKS = -1 };

cubesum_status ledger_open(ledger *self, const options *chosen, int ranks, cubesum_error *error);
void ledger_close(ledger *self);

/* The outcome is final, and comes from one rank or ALL_RANKS. */
void ledger_enter(ledger *self, size_t statement, int rank, const outcome *found);

/* The job's status, which is the highest of any statement. */
cubesum_status ledger_status(const ledger *self, cubesum_error *error);

json_t *ledger_as_json(const ledger *self);
