/* The instructions of sm_80 that the tensor-core kernels use. */
#pragma once

#include "kernels/cuda/runtime/launch.cuh"

/* No pass is planned for these instructions on a card that lacks them. */
#if __CUDA_ARCH__ >= 800
#define AMPERE_ASM(...) asm volatile(__VA_ARGS__)
#else
#define AMPERE_ASM(...) __trap()
#endif

/* multiply_bytes sees a warp as 8 rows of 4 lanes. */
constexpr unsigned LANE_ROWS = 8, ROW_LANES = 4;

DEVICE unsigned lane_row() { return lane_index() / ROW_LANES; }

DEVICE unsigned lane_in_row() { return lane_index() % ROW_LANES; }

/* sums (16 x 8) += left (16 x 32 bytes) * right (32 x 8 bytes), modulo 2^32. Lane (row, i) holds
 *   of left:  word i of its row, the same of row + 8, then word i + 4 of both;
 *   of right: words i and i + 4 of column `row`;
 *   of sums:  columns 2i and 2i + 1 of its row, then the same of row + 8. */
DEVICE void multiply_bytes(uint32_t (&sums)[4], uint4 left, uint2 right) {
    AMPERE_ASM(
        "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

/* Starts a copy to shared memory, or of zeros for padding. It needs no register meanwhile. */
template <unsigned BYTES> DEVICE void start_copy(void *to, const void *from, bool is_real) {
    [[maybe_unused]] uint32_t shared = __cvta_generic_to_shared(to);
    if constexpr (BYTES == sizeof(uint4))
        AMPERE_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from),
                   "r"(is_real ? BYTES : 0)
                   : "memory");
    else
        AMPERE_ASM("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from),
                   "r"(is_real ? BYTES : 0)
                   : "memory");
}

/* Waits for all copies but those that were started since the last call. */
DEVICE void await_earlier_copies() {
    AMPERE_ASM("cp.async.commit_group; cp.async.wait_group 1;" ::: "memory");
    __syncwarp();
}

/* Afterwards each lane sees what any lane of the warp copied. */
DEVICE void await_copies() {
    AMPERE_ASM("cp.async.wait_all;" ::: "memory");
    __syncwarp();
}
