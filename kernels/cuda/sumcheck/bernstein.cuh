/* From sums of f at vertex a times g at vertex b, to the grid of f * g.
 *
 * Along one axis such a sum is a part of the coefficient of (1 - x)^(2 - a - b) x^(a + b). So the sums whose
 * vertices' bits add up to the same digits are added, and that Bernstein form is evaluated on the grid. */
#pragma once

#include "tile.cuh"

/* The number whose digits in base 3 are the bits of `vertex`. */
DEVICE unsigned ternary(unsigned vertex) {
    unsigned digits = 0;
    UNROLL
    for (unsigned bit = 0, place = 1; bit < MAX_PASS_ROUNDS; bit++, place *= 3)
        digits += (vertex >> bit & 1) * place;
    return digits;
}

/* A block's Bernstein coefficients. Limbs are added in 16-bit halves, as only 32-bit shared atomics are fast;
 * the block's 128 lanes add at most 24 times each. */
template <unsigned ROUNDS> struct bernstein_sums {
    static constexpr unsigned POINTS = ROUNDS == 3 ? 27 : ROUNDS == 4 ? 81 : 243;
    uint32_t halves[POINTS][ELEMENT_LIMBS][2];
    ext grid[POINTS];

    __device__ void start() {
        for (unsigned i = threadIdx.x; i < POINTS * ELEMENT_LIMBS; i += BLOCK_THREADS)
            *(uint2 *)halves[i / ELEMENT_LIMBS][i % ELEMENT_LIMBS] = {};
        __syncthreads();
    }

    /* Adds a sum of two vertices' coefficients, whose powers of the extension's x add up to `power`. */
    METHOD void add(unsigned a, unsigned b, unsigned power, fp value) {
        value = power < EXT_DEGREE ? value : fp_mul_nonresidue(value);
        uint32_t *coefficient = halves[ternary(a) + ternary(b)][power % EXT_DEGREE * BASE_LIMBS];
        UNROLL
        for (unsigned half = 0; half < 2 * BASE_LIMBS; half++)
            atomicAdd(coefficient + half, (uint16_t)(value >> 16 * half));
    }

    /* Converting a column's form is linear, so it can follow the sums. */
    __device__ void reduce(const column &f, const column &g) {
        __syncthreads();
        for (unsigned point = threadIdx.x; point < POINTS; point += BLOCK_THREADS) {
            uint64_t sums[ELEMENT_LIMBS];
            UNROLL
            for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++)
                sums[limb] = halves[point][limb][0] + ((uint64_t)halves[point][limb][1] << 16);
            grid[point] = column_convert(&g, column_convert(&f, ext_from_limb_sums(sums), true), true);
        }
    }

    /* At 0, 1 and 2, a line of coefficients (u, v, w) is worth u, w and u - 2v + 4w; at infinity, u - v + w.
     */
    __device__ void evaluate(bool ends_at_infinity) {
        static_assert(POINTS / 3 <= BLOCK_THREADS, "a thread a line");
        UNROLL
        for (unsigned step = 1; step < POINTS; step *= 3) {
            __syncthreads();
            if (threadIdx.x >= POINTS / 3)
                continue;
            ext *line = grid + threadIdx.x / step * 3 * step + threadIdx.x % step;
            ext w = line[2 * step], slope = ext_sub(w, line[step]), half = ext_add(w, slope);
            line[step] = w;
            line[2 * step] = ext_add(line[0], ends_at_infinity ? slope : ext_add(half, half));
        }
        __syncthreads();
    }

    __device__ void publish(uint64_t *sums, const column &f, const column &g, bool ends_at_infinity) {
        reduce(f, g);
        evaluate(ends_at_infinity);
        for (unsigned i = threadIdx.x; i < POINTS * ELEMENT_LIMBS; i += BLOCK_THREADS) {
            uint32_t limb = grid[i / ELEMENT_LIMBS].limbs[i % ELEMENT_LIMBS];
            if (limb != 0)
                atomicAdd((unsigned long long *)&sums[i], limb);
        }
    }
};
