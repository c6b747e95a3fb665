/* A folder's record of what its proofs were made from: a line of JSON for each, of which the last counts. A
 * record holds only with the very bytes that it was written for, so whatever is lost or torn just costs a
 * proof. */
#pragma once

#include "input_set.h"

/* Starts zeroed. */
typedef struct journal {
    char *path;
    FILE *file;
    json_t *records; /* by the proofs' names, as they were at the opening */
} journal;

typedef struct proof_record {
    uint64_t stamp;  /* of the inputs; 0 for no record */
    json_t *summary; /* what a report says of the proof; borrowed */
} proof_record;

/* Takes `path`, and frees it on closing. */
cubesum_status journal_open(journal *self, char *path, input_set *inputs, cubesum_error *error);
void journal_close(journal *self);

proof_record journal_find(const journal *self, const char *name, const void *proof, size_t bytes);
cubesum_status journal_add(journal *self, const char *name, const void *proof, size_t bytes,
                           proof_record record, cubesum_error *error);
