/* Any bytes as a proof for the stored keys. Only each one's stored proof may pass. */
#include "keyed.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    cubesum_proof *proof;
    cubesum_error error;
    if (!is_accepted(cubesum_proof_decode(&proof, bytes, count, &error), &error))
        return 0;
    for (const keyed_seed *seed = keyed_seeds(); seed->key; seed++)
        MUST(is_verified(seed->key, proof) == is_same_proof(proof, seed->proof));
    cubesum_proof_destroy(proof);
    return 0;
}
