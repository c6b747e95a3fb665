/* The Poseidon2 permutation of each field, on the host. */
#pragma once

#include <stdint.h>

enum { POSEIDON2_MAX_WIDTH = 16 };

typedef struct poseidon2 {
    unsigned width;
    void (*permute)(uint64_t *canonical_state);
    void (*permute_portably)(uint64_t *canonical_state); /* the same without vectors, for tests */
} poseidon2;

extern const poseidon2 poseidon2_babybear, poseidon2_koalabear, poseidon2_goldilocks;
