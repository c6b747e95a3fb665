/* The keys and committed proofs in seeds/keyed, which the program made from the statements beside them. */
#pragma once

#include "harness.h"

#include <cubesum/key.h>

typedef struct keyed_seed {
    cubesum_key *key;
    cubesum_proof *proof;
} keyed_seed;

/* The last is followed by one without a key. */
const keyed_seed *keyed_seeds(void);

/* Whether the key accepts the proof for the publics that the proof itself has. */
bool is_verified(const cubesum_key *key, const cubesum_proof *proof);
