/* The sums, over many subcubes, of each word of one factor times each word of another, on the tensor cores.
 */
#pragma once

#include "tile.cuh"

/* A subcube adds at most 8 products of bytes to a sum, and 256 * 32 * 8 * 255^2 < 2^32. */
constexpr unsigned MOST_WARP_TILES = 256, BYTE_PLACES = 2 * LIMB_BYTES - 1;

/* Word b of a plane holds byte b of word k of four subcubes: the tensor cores sum over the bytes of a word.
 */
template <typename Part> DEVICE void split_bytes(uint2 (&planes)[LIMB_BYTES], const Part &part, unsigned k) {
    uint32_t halves[2][LIMB_BYTES] = {};
    UNROLL
    for (unsigned half = 0; half < 2 && k < Part::WORDS; half++) {
        auto subcubes = part.words + 4 * half;
        UNROLL
        for (unsigned byte = 0; byte < LIMB_BYTES; byte += 2) {
            unsigned interleave = 0x5140 + 0x1111 * byte;
            uint32_t front = pick_bytes(subcubes[0][k], subcubes[1][k], interleave);
            uint32_t back = pick_bytes(subcubes[2][k], subcubes[3][k], interleave);
            halves[half][byte] = pick_bytes(front, back, 0x5410);
            halves[half][byte + 1] = pick_bytes(front, back, 0x7632);
        }
    }
    UNROLL
    for (unsigned byte = 0; byte < LIMB_BYTES; byte++)
        planes[byte] = {halves[0][byte], halves[1][byte]};
}

/* 2^(8 * place) modulo p. A product with it is reduced as one of two stored words would be. */
#define WORTH(place) (fp)(((__uint128_t)1 << 8 * (place)) % FP_MODULUS)
static __device__ constexpr fp BYTE_WORTH[] = {WORTH(0),  WORTH(1),  WORTH(2),  WORTH(3),  WORTH(4),
                                               WORTH(5),  WORTH(6),  WORTH(7),  WORTH(8),  WORTH(9),
                                               WORTH(10), WORTH(11), WORTH(12), WORTH(13), WORTH(14)};

/* A lane's sums of products of bytes. One for each two bytes would take 512 registers; sharing leaves 168.
 * Of two bytes, only the sum of their places matters. The instruction takes a pair of f's words at once, and
 * where both slices have two pairs, only the sum of the pairs' numbers matters: on both sides that number is
 * a power of x, or the same bit of the vertex. */
template <typename F, typename G> struct byte_sums {
    static constexpr unsigned F_PAIRS = (F::WORDS + 1) / 2, G_PAIRS = (G::WORDS + 1) / 2;
    static constexpr unsigned PAIR_SUMS = F_PAIRS + G_PAIRS - 1, G_PAIR_WORDS = G::WORDS / G_PAIRS;
    uint32_t sums[PAIR_SUMS][G_PAIR_WORDS][BYTE_PLACES][4];

    METHOD void add_tile(const F &f, const G &g) {
        uint2 right[G::WORDS][LIMB_BYTES];
        UNROLL
        for (unsigned k = 0; k < G::WORDS; k++)
            split_bytes(right[k], g, k);
        UNROLL
        for (unsigned pair = 0; pair < F_PAIRS; pair++) {
            uint2 even[LIMB_BYTES], odd[LIMB_BYTES];
            split_bytes(even, f, 2 * pair);
            split_bytes(odd, f, 2 * pair + 1);
            UNROLL
            for (unsigned byte = 0; byte < LIMB_BYTES; byte++) {
                uint4 left = {even[byte].x, odd[byte].x, even[byte].y, odd[byte].y};
                UNROLL
                for (unsigned i = 0; i < G::WORDS * LIMB_BYTES; i++) {
                    unsigned k = i / LIMB_BYTES, g_byte = i % LIMB_BYTES;
                    multiply_bytes(sums[pair + k / 2][k % 2][byte + g_byte], left, right[k][g_byte]);
                }
            }
        }
    }

    /* Word f_k of this lane's slice of f, times word g_k of the two slices of g that it has sums for. */
    template <typename Totals> METHOD void hand_over(Totals *totals, unsigned f_k, unsigned g_k) const {
        unsigned f_limb = f_k % F::LIMBS, g_limb = g_k % G::LIMBS;
        unsigned first_place = (f_limb % BASE_LIMBS + g_limb % BASE_LIMBS) * LIMB_BYTES;
        UNROLL
        for (unsigned side = 0; side < 2; side++) {
            fp_sum sum = fp_sum_zero();
            UNROLL
            for (unsigned place = 0; place < BYTE_PLACES; place++) {
                uint32_t bytes = sums[f_k / 2 + g_k / 2][g_k % 2][place][f_k % 2 * 2 + side];
                sum = fp_sum_trim(fp_sum_add_product(sum, bytes, BYTE_WORTH[first_place + place]));
            }
            totals->add(F::vertex_of(lane_row(), f_k), G::vertex_of(2 * lane_in_row() + side, g_k),
                        f_limb / BASE_LIMBS + g_limb / BASE_LIMBS, fp_sum_reduce(sum));
        }
    }

    /* Two pairs of words that share their sums are handed over as the first of them. */
    template <typename Totals> METHOD void hand_over(Totals *totals) const {
        UNROLL
        for (unsigned i = 0; i < F::WORDS * G::WORDS; i++) {
            unsigned f_k = i / G::WORDS, g_k = i % G::WORDS;
            if (f_k < 2 || g_k / 2 == G_PAIRS - 1)
                hand_over(totals, f_k, g_k);
        }
    }
};
