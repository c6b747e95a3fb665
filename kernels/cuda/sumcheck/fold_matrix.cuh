/* A fold is linear in the bytes of a subcube, so the tensor cores take it as a product with a constant
 * matrix: each row holds the 16 bytes of the element that one input byte is worth. */
#pragma once

#include "tile.cuh"

/* As the lanes hand it to multiply_bytes: for each two words of a slice, two halves of 8 columns. The columns
 * are so ordered that lane i of a row receives the four bytes of limb i. */
struct fold_matrix {
    alignas(16) uint2 operands[TENSOR_SUBCUBE_BYTES / LIMB_BYTES / ROW_LANES / 2][WARP_LANES][2];
};

/* The block's work, a thread an input byte. The worths are canonical, so a fold keeps its column's form. */
template <typename Part> static __device__ void build_matrix(fold_matrix *matrix, const ext_factor *weights) {
    static_assert(TENSOR_SUBCUBE_BYTES <= (int)BLOCK_THREADS);
    unsigned byte = threadIdx.x % LIMB_BYTES, slice = threadIdx.x / LIMB_BYTES % ROW_LANES;
    unsigned k = threadIdx.x / LIMB_BYTES / ROW_LANES, limb = Part::word_of(slice, k) % Part::LIMBS;
    if (k >= Part::WORDS)
        return;
    ext unit;
    UNROLL
    for (unsigned i = 0; i < ELEMENT_LIMBS; i++)
        unit.limbs[i] = i == limb ? 1u << 8 * byte : 0;
    ext_sum sum = ext_sum_zero();
    ext_sum_add_terms(&sum, unit, EXT_DEGREE, &weights[Part::vertex_of(slice, k)]);
    ext worth = ext_sum_reduce(&sum);
    UNROLL
    for (unsigned out = 0; out < sizeof worth; out++) {
        unsigned lane = (out / LIMB_BYTES * 2 + out % 2) * ROW_LANES + slice;
        uint8_t *operand = (uint8_t *)&matrix->operands[k / 2][lane][out / 2 % 2];
        operand[k % 2 * LIMB_BYTES + byte] = pick_bytes(worth.limbs[out / LIMB_BYTES], 0, out % LIMB_BYTES);
    }
}

/* This lane's limb of a folded value. A coefficient of two limbs is shared with a neighbour. */
DEVICE uint32_t reduce_limb(const column &source, uint64_t limb_sum) {
    uint64_t sums[BASE_LIMBS];
    unsigned own = lane_index() % BASE_LIMBS;
    UNROLL
    for (unsigned i = 0; i < BASE_LIMBS; i++)
        sums[i] = BASE_LIMBS == 1 ? limb_sum : warp_broadcast(limb_sum, lane_index() - own + i);
    fp coefficient = fp_from_limb_sums(sums);
    return (uint64_t)(source.is_canonical ? fp_from_canonical(coefficient) : coefficient) >> 32 * own;
}

/* Each row of lanes holds two subcubes, a slice a lane, and gets their folds, a limb a lane. A sum of 128
 * products of bytes stays below 2^23. */
template <unsigned WORDS>
DEVICE void fold_two_subcubes(uint32_t (&limbs)[2], const uint32_t (&first)[WORDS],
                              const uint32_t (&second)[WORDS], const fold_matrix &matrix,
                              const column &source) {
    uint32_t low[4] = {}, high[4] = {};
    UNROLL
    for (unsigned k = 0; k < WORDS; k += 2) {
        uint4 left = {first[k], second[k], first[k + 1], second[k + 1]};
        multiply_bytes(low, left, matrix.operands[k / 2][lane_index()][0]);
        multiply_bytes(high, left, matrix.operands[k / 2][lane_index()][1]);
    }
    UNROLL
    for (unsigned i = 0; i < 2; i++) {
        uint64_t below = low[2 * i] + (low[2 * i + 1] << 8), above = high[2 * i] + (high[2 * i + 1] << 8);
        limbs[i] = reduce_limb(source, below + (above << 16));
    }
}
