/* The sizes and constants of the field that is being compiled. */
#pragma once

#include "kernels/field/field.h"

enum { FULL_ROUNDS = 8 };

/* These GPUs multiply doubles faster than wide integers. Their states and constants are canonical, and not in
 * the internal form. */
#if FP_IS_MONTGOMERY && (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000)
#define PERMUTES_BY_DOUBLES true
#define K(canonical) (canonical)
#else
#define PERMUTES_BY_DOUBLES false
#define K FP_CONSTANT
#endif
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
