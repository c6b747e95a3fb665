/* Making a statement's key, and what the commands say of a key. */
#pragma once

#include "launch/job/job.h"

/* Collective. Opens the context, and makes `derived_key` from the statement that has been read. */
cubesum_status keys_derive(job *self, cubesum_error *error);

/* The heights that a key allows each table, and its digest. */
void keys_print(const cubesum_key *key);
json_t *keys_as_json(const cubesum_key *key);

static inline const char *keys_hash_name(const cubesum_key *key) {
    return key->hash == CUBESUM_SHA256 ? "sha256" : "poseidon2";
}
