#include "poseidon2.h"

#include "kernels/base/instruction_set.h"
#include "parameters.h"

static void permute(uint64_t *canonical_state) {
    static void (*const by_set[INSTRUCTION_SET_COUNT])(uint64_t *) = {
        [SET_PORTABLE] = PER_FIELD(poseidon2_permute_portable),
#ifdef __x86_64__
        [SET_AVX2] = PER_FIELD(poseidon2_permute_avx2),
        [SET_AVX512] = PER_FIELD(poseidon2_permute_avx512),
#endif
    };
    by_set[instruction_set_best()](canonical_state);
}

const poseidon2 PER_FIELD(poseidon2) = {WIDTH, permute, PER_FIELD(poseidon2_permute_portable)};
