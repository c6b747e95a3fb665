/* The duplex sponge behind <cubesum/transcript.h>, for use on the stack. */
#pragma once

#include "cubesum/transcript.h"
#include "kernels/field/ops.h"
#include "kernels/poseidon2/poseidon2.h"

struct cubesum_transcript {
    const field_ops *field;
    const poseidon2 *permutation;
    cubesum_sponge sponge;
    uint64_t state[POSEIDON2_MAX_WIDTH], pending[POSEIDON2_MAX_WIDTH / 2];
    unsigned pending_count, available;
};

cubesum_transcript transcript_start(const field_ops *field, cubesum_sponge sponge);

/* Unchecked: the inputs are canonical. */
void transcript_observe_word(cubesum_transcript *transcript, uint64_t word);
void transcript_observe_values(cubesum_transcript *transcript, const cubesum_value *values, size_t count);
