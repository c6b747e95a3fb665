/* Any bytes as a key. The stored proofs are given its digest, so that the verifier goes on to use it. */
#include "keyed.h"

enum { DIGEST_OFFSET = 20 }; /* in a proof */

static void check_members(const cubesum_key *key) {
    for (size_t i = 1; i < key->public_count; i++)
        MUST(strcmp(key->public_names[i - 1], key->public_names[i]) < 0);
    for (size_t i = 0; i < key->table_count; i++)
        MUST(strlen(key->table_names[i]) < key->byte_count && key->table_names[i][0] &&
             key->min_rows[i] <= key->max_rows[i]);
    for (size_t i = 0; i < key->height_bound_count; i++)
        MUST(key->height_bounds[i].weight_count == key->table_count);
}

static void try_stored_proof(const cubesum_key *key, const keyed_seed *seed) {
    uint8_t *bytes = malloc(seed->proof->byte_count);
    MUST(bytes);
    memcpy(bytes, seed->proof->bytes, seed->proof->byte_count);
    memcpy(bytes + DIGEST_OFFSET, key->digest, sizeof key->digest);
    cubesum_proof *proof;
    MUST(cubesum_proof_decode(&proof, bytes, seed->proof->byte_count, NULL) == CUBESUM_OK);
    MUST(is_verified(key, proof) == (memcmp(key->digest, seed->key->digest, sizeof key->digest) == 0));
    cubesum_proof_destroy(proof);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    cubesum_key *key;
    cubesum_error error;
    if (!is_accepted(cubesum_key_decode(&key, bytes, count, &error), &error))
        return 0;
    MUST(key->byte_count == count && memcmp(key->bytes, bytes, count) == 0);
    check_members(key);
    for (const keyed_seed *seed = keyed_seeds(); seed->key; seed++)
        try_stored_proof(key, seed);
    cubesum_key_destroy(key);
    return 0;
}
