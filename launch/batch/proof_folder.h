/* The folder that a job of many proofs fills. Only rank 0 has it. Statements are known by their place on the
 * command line. */
#pragma once

#include "journal.h"

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct proof_folder {
    char **paths;              /* of each statement's proof */
    size_t count, name_offset; /* where its name within the folder begins in each path */
    input_set inputs;
    journal journal;
} proof_folder;

/* Names the proofs, and makes the folder if there is none. Two statements may not have the same name. */
cubesum_status proof_folder_open(proof_folder *self, const options *chosen, cubesum_error *error);
void proof_folder_close(proof_folder *self);

/* The record of an earlier run's proof, if that is intact. */
proof_record proof_folder_find(const proof_folder *self, size_t statement);

/* Whole or not at all. It follows no link within the folder, and replaces no input of the job. */
cubesum_status proof_folder_store(proof_folder *self, size_t statement, const void *proof, size_t bytes,
                                  proof_record record, cubesum_error *error);
