/* Small transforms, one a lane, and a step of a large one. */
#pragma once

#include "kernels/cpu/vector/simd_strip.h"
#include "task.h"

/* A transform of this size is done in registers. */
enum { HELD_BITS = sizeof(packed) == 64 ? 4 : 3 };

INLINE void butterfly(packed *low, packed *high, unsigned i, unsigned half, const fp *roots) {
    packed difference = packed_sub(*low, *high);
    *low = packed_add(*low, *high);
    *high = i ? packed_scale(difference, roots[(size_t)i * (SMALL_ROOTS / half)]) : difference;
}

INLINE void transform_held(packed *values, const fp *roots) {
    packed held[1 << HELD_BITS];
#pragma GCC unroll 16
    for (unsigned i = 0; i < 1 << HELD_BITS; i++)
        held[i] = values[i];
#pragma GCC unroll 4
    for (unsigned level = 1; level <= HELD_BITS; level++) {
        unsigned half = 1u << (HELD_BITS - level);
#pragma GCC unroll 16
        for (unsigned i = 0; i < 1 << HELD_BITS; i++)
            if (!(i & half))
                butterfly(&held[i], &held[i + half], i % half, half, roots);
    }
#pragma GCC unroll 16
    for (unsigned i = 0; i < 1 << HELD_BITS; i++)
        values[i] = held[i];
}

/* From natural order to bit-reversed. roots[i] is the i-th power of a generator of 2^MAX_SKIP_BITS. */
static void transform_lanes(packed *values, unsigned bits, const fp *roots) {
    packed *end = values + (1u << bits);
    for (unsigned left = bits; left > (bits < HELD_BITS ? 0 : HELD_BITS); left--) {
        unsigned half = 1u << (left - 1);
        for (packed *block = values; block < end; block += (size_t)2 * half)
            for (unsigned i = 0; i < half; i++)
                butterfly(&block[i], &block[half + i], i, half, roots);
    }
    for (packed *block = values; bits >= HELD_BITS && block < end; block += 1 << HELD_BITS)
        transform_held(block, roots);
}

/* Each lane's factor for the parts of its block. */
static void find_twiddles(packed *twiddles, const ntt_step *step, uint64_t first) {
    fp common = step->shift;
    for (uint64_t block = ntt_block_of(step, first); block; block &= block - 1)
        common = fp_mul(common, step->bit_roots[__builtin_ctzll(block)]);
    packed ratio = packed_scale(packed_load((const char *)step->lane_roots), common);
    twiddles[0] = packed_broadcast(step->scale);
    for (unsigned i = 1; i < 1u << step->bits; i++)
        twiddles[i] = packed_mul(twiddles[i - 1], ratio);
}

/* Moves a strip's parts between vectors and the columns that start at `data`. */
INLINE void move_parts(packed *parts, char *data, uint64_t pitch, const ntt_step *step, strip lanes,
                       bool stores) {
    bool are_adjacent = power_of_two(step->low) >= LANES;
    size_t apart = sizeof(fp) << step->low;
    for (unsigned lane = 0; lane < (are_adjacent ? 1 : lanes.count); lane++) {
        uint64_t word = with_gap(lanes.first + lane, 0, step->low, step->bits);
        char *at =
            data + (word >> step->word_bits) * pitch + word % power_of_two(step->word_bits) * sizeof(fp);
        for (unsigned i = 0; i < 1u << step->bits; i++, at += apart) {
            char *own = (char *)&parts[i] + lane * sizeof(fp);
            if (are_adjacent && !stores)
                prefetch_line(at + (size_t)4 * CACHE_LINE_BYTES);
            if (are_adjacent)
                memcpy(stores ? at : own, stores ? own : at, sizeof(packed));
            else
                memcpy(stores ? at : own, stores ? own : at, sizeof(fp));
        }
    }
}

static void run_ntt_step(const ntt_step *step, uint64_t first, uint64_t end) {
    const ntt_columns *columns = &step->columns;
    packed parts[1 << MAX_STEP_BITS] = {0}, twiddles[1 << MAX_STEP_BITS], seen = packed_broadcast(0);
    for (uint64_t next = first; next < end; next += LANES) {
        if (next == first || ntt_block_of(step, next) != ntt_block_of(step, next - LANES))
            find_twiddles(twiddles, step, next);
        move_parts(parts, (char *)columns->from, columns->from_pitch, step, strip_from(next, end), false);
        for (unsigned i = 0; i < 1u << step->bits; i++) {
            seen = packed_watch(seen, parts[i]);
            parts[i] = packed_mul(parts[i], twiddles[i]);
        }
        transform_lanes(parts, step->bits, step->roots);
        move_parts(parts, columns->to, columns->to_pitch, step, strip_from(next, end), true);
    }
    if (step->saw_bad_word)
        report_words(step->saw_bad_word, packed_largest_lane(seen));
}
