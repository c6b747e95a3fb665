/* The sizes and constants of the field that is being compiled. */
#pragma once

#include "kernels/field/field.h"

enum { FULL_ROUNDS = 8 };

#define K FP_CONSTANT
#if defined(FIELD_BABYBEAR)
#include "babybear.h"
#elif defined(FIELD_KOALABEAR)
#include "koalabear.h"
#elif defined(FIELD_GOLDILOCKS)
#include "goldilocks.h"
#else
#error "this field has no Poseidon2 constants"
#endif

void PER_FIELD(poseidon2_permute_portable)(uint64_t *canonical_state);
void PER_FIELD(poseidon2_permute_avx2)(uint64_t *canonical_state);
void PER_FIELD(poseidon2_permute_avx512)(uint64_t *canonical_state);
