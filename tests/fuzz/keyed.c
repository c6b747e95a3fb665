#include "keyed.h"

#include "launch/read/proof_file.h"

#include <glob.h>

enum { MOST_SEEDS = 8 };

bool is_verified(const cubesum_key *key, const cubesum_proof *proof) {
    size_t count = key->public_count < proof->public_count ? key->public_count : proof->public_count;
    cubesum_error error;
    double bits;
    if (!is_accepted(cubesum_key_verify(key, &bits, proof, key->public_names, proof->publics, count, &error),
                     &error))
        return false;
    MUST(bits >= CUBESUM_DEFAULT_MIN_BITS && proof->byte_count <= key->max_proof_bytes);
    return true;
}

const keyed_seed *keyed_seeds(void) {
    static keyed_seed seeds[MOST_SEEDS + 1];
    if (seeds[0].key)
        return seeds;
    glob_t keys, proofs;
    cubesum_error error;
    MUST(glob(SEED_FOLDER "/keyed/*.key", 0, NULL, &keys) == 0 && keys.gl_pathc <= MOST_SEEDS);
    MUST(glob(SEED_FOLDER "/keyed/*.proof", 0, NULL, &proofs) == 0 && proofs.gl_pathc == keys.gl_pathc);
    for (size_t i = 0; i < keys.gl_pathc; i++) {
        MUST(proof_file_read_key(&seeds[i].key, keys.gl_pathv[i], &error) == CUBESUM_OK);
        MUST(proof_file_read(&seeds[i].proof, proofs.gl_pathv[i], &error) == CUBESUM_OK);
        MUST(is_verified(seeds[i].key, seeds[i].proof));
    }
    globfree(&keys);
    globfree(&proofs);
    return seeds;
}
