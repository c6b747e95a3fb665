/* Operands for the integer tensor cores: a warp fetches a tile of 32 groups of one column, and multiplies its
 * bytes. */
#pragma once

#include "field_kernels.cuh"

constexpr unsigned TILE_GROUPS = WARP_LANES, BASE_LIMBS = ELEMENT_LIMBS / EXT_DEGREE,
                   LIMB_BYTES = sizeof(uint32_t);

/* No pass is planned for these instructions on a card that lacks them. */
#if __CUDA_ARCH__ >= 800
#define AMPERE_ASM(...) asm volatile(__VA_ARGS__)
#else
#define AMPERE_ASM(...) __trap()
#endif

/* The instruction sees a warp as 8 rows of 4 lanes. */
constexpr unsigned LANE_ROWS = 8, ROW_LANES = 4;

static __device__ __forceinline__ unsigned lane_row() { return lane_index() / ROW_LANES; }

static __device__ __forceinline__ unsigned lane_in_row() { return lane_index() % ROW_LANES; }

/* sums (16 x 8) += left (16 x 32 bytes) * right (32 x 8 bytes), modulo 2^32. Lane (row, i) holds
 *   of left:  word i of its row, the same of row + 8, then word i + 4 of both;
 *   of right: words i and i + 4 of column `row`;
 *   of sums:  columns 2i and 2i + 1 of its row, then the same of row + 8. */
static __device__ __forceinline__ void multiply_bytes(uint32_t (&sums)[4], uint4 left, uint2 right) {
    AMPERE_ASM(
        "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
}

/* Starts to copy `real_bytes` to shared memory, and zeros up to BYTES. It needs no register meanwhile. */
template <unsigned BYTES>
static __device__ __forceinline__ void start_copy(void *to, const void *from, unsigned real_bytes) {
    [[maybe_unused]] uint32_t shared = __cvta_generic_to_shared(to);
    if constexpr (BYTES == sizeof(uint4))
        AMPERE_ASM("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared), "l"(from), "r"(real_bytes)
                   : "memory");
    else
        AMPERE_ASM("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(shared), "l"(from), "r"(real_bytes)
                   : "memory");
}

static __device__ __forceinline__ void await_copies() { AMPERE_ASM("cp.async.wait_all;" ::: "memory"); }

static __host__ __device__ __forceinline__ uint64_t tile_count(const grouping &split) {
    return divide_up(split.groups, TILE_GROUPS);
}

/* A lane's part of a tile. Each group's words are cut into SLICES slices, and the lanes that share a slice
 * have a seat each: so a lane holds one slice of SLICES groups, which are its turns. */
template <unsigned VALUE_LIMBS, unsigned BITS, unsigned SLICES> struct tile_part {
    static constexpr unsigned LIMBS = VALUE_LIMBS, WORDS = (LIMBS << BITS) / SLICES;
    static constexpr unsigned SEATS = WARP_LANES / SLICES, RUN = WORDS < 4 ? WORDS : 4;
    static constexpr unsigned CHUNKS = SLICES * WORDS / 4;
    static_assert(LIMBS <= WORDS && (LIMBS << BITS) * LIMB_BYTES <= TENSOR_GROUP_BYTES);

    /* Shared memory where the warp's copies land. A lane reads only its own, so no barrier is needed. */
    typedef uint4 landing[CHUNKS][WARP_LANES];

    unsigned slice, seat;
    bool takes_fours; /* a lane's groups come four in a row, which suits one-word values in high order */
    uint32_t words[SLICES][WORDS];

    /* Which of a group's words is word k of a slice. Slices interleave by 16 bytes, so that loads coalesce.
     */
    static constexpr __device__ unsigned word_of(unsigned slice, unsigned k) {
        return (k / RUN * SLICES + slice) * RUN + k % RUN;
    }

    static constexpr __device__ unsigned member_of(unsigned slice, unsigned k) {
        return word_of(slice, k) / LIMBS;
    }

    /* A lane's words land in the order in which they lie in a dense column. These name word n of them. */
    static constexpr __device__ unsigned turn_of(unsigned n, bool fours) {
        return fours ? n / (4 * WORDS) * 4 + n % 4 : n / WORDS;
    }

    static constexpr __device__ unsigned k_of(unsigned n, bool fours) { return (fours ? n / 4 : n) % WORDS; }

    static constexpr __device__ unsigned group_of(unsigned seat, unsigned turn, bool fours) {
        return fours ? (turn / 4 * SEATS + seat) * 4 + turn % 4 : turn * SEATS + seat;
    }

    /* A piece's place is the lane's first, plus a distance that is the same for all lanes. */
    template <unsigned PIECE_WORDS>
    __device__ __forceinline__ void request_pieces(uint4 (*to)[WARP_LANES], const column &source,
                                                   const grouping &split, uint64_t tile, bool fours) const {
        constexpr unsigned PIECE_VALUES = (PIECE_WORDS + LIMBS - 1) / LIMBS,
                           PIECE_BYTES = PIECE_WORDS * LIMB_BYTES;
        uint64_t first_group = tile * TILE_GROUPS + group_of(seat, 0, fours), stride = source.stride;
        uint64_t first_row = grouping_row(&split, first_group, member_of(slice, 0));
        unsigned groups_left = min_u64(split.groups - min_u64(split.groups, first_group), TILE_GROUPS);
        int64_t rows_left = split.rows - first_row;
        const char *first = source.data + first_row * stride;
#pragma unroll 8
        for (unsigned n = 0; n < SLICES * WORDS; n += PIECE_WORDS) {
            unsigned k = k_of(n, fours), groups_on = group_of(0, turn_of(n, fours), fours);
            int64_t rows_on = grouping_row(&split, groups_on, member_of(0, k));
            bool is_real = groups_on < groups_left && rows_on < rows_left;
            unsigned values = min_u64(rows_left - rows_on, PIECE_VALUES);
            start_copy<PIECE_BYTES>(&to[n / 4][lane_index()].x + n % 4,
                                    first + rows_on * stride + k % LIMBS * LIMB_BYTES,
                                    !is_real            ? 0
                                    : PIECE_VALUES == 1 ? PIECE_BYTES
                                                        : values * LIMBS * LIMB_BYTES);
        }
    }

    /* Copies 16 bytes at a time wherever the column's layout allows. Padding arrives as zeros. */
    __device__ __forceinline__ void request(uint4 (*to)[WARP_LANES], const column &source,
                                            const grouping &split, uint64_t tile) const {
        bool is_dense = source.stride == LIMBS * LIMB_BYTES && (uintptr_t)source.data % sizeof(uint4) == 0;
        if (takes_fours && is_dense && split.member_step % 4 == 0)
            request_pieces<4>(to, source, split, tile, true);
        else if (LIMBS == ELEMENT_LIMBS ? source.is_aligned
                                        : RUN == 4 && is_dense && split.member_step == 1 && !takes_fours)
            request_pieces<4>(to, source, split, tile, false);
        else if (takes_fours)
            request_pieces<1>(to, source, split, tile, true);
        else
            request_pieces<1>(to, source, split, tile, false);
    }

    __device__ __forceinline__ void receive_as(const uint4 (*from)[WARP_LANES], bool fours) {
        UNROLL
        for (unsigned chunk = 0; chunk < CHUNKS; chunk++) {
            uint4 landed = from[chunk][lane_index()];
            uint32_t four[] = {landed.x, landed.y, landed.z, landed.w};
            UNROLL
            for (unsigned n = 4 * chunk; n < 4 * chunk + 4; n++)
                words[turn_of(n, fours)][k_of(n, fours)] = four[n % 4];
        }
    }

    /* After await_copies. */
    __device__ __forceinline__ void receive(const uint4 (*from)[WARP_LANES], fp *largest) {
        if (takes_fours)
            receive_as(from, true);
        else
            receive_as(from, false);
        UNROLL
        for (unsigned n = 0; n < SLICES * WORDS; n += BASE_LIMBS) {
            fp word;
            memcpy(&word, &words[n / WORDS][n % WORDS], sizeof word);
            *largest = max(*largest, word);
        }
    }
};
