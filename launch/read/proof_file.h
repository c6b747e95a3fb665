/* The files that cubesum writes: proofs and keys. One that cannot be read is bad input, and so is a malformed
 * key. A malformed proof is rejected. */
#pragma once

#include "cubesum/key.h"
#include "input.h"

typedef enum stored_kind { STORED_OTHER, STORED_PROOF, STORED_KEY } stored_kind;

/* By its first bytes. */
cubesum_status proof_file_find_kind(stored_kind *kind, const input_file *file, cubesum_error *error);

cubesum_status proof_file_read(cubesum_proof **proof, const char *path, cubesum_error *error);

/* Reads no more than a proof for this key can have. */
cubesum_status proof_file_read_for(cubesum_proof **proof, const char *path, const cubesum_key *key,
                                   cubesum_error *error);
cubesum_status proof_file_read_key(cubesum_key **key, const char *path, cubesum_error *error);

/* Reads a key if the file is one, and else a proof. */
cubesum_status proof_file_read_either(cubesum_proof **proof, cubesum_key **key, const char *path,
                                      cubesum_error *error);
