/* The parameters of an opening, its size and its soundness; see docs/commitment.md. */
#pragma once

#include "lanes.h"

enum { WHIR_ROUNDS = 4, WHIR_LANES = 1 << WHIR_ROUNDS };

/* A vector of up to so many variables is sent whole. */
enum { WHIR_FINAL_BITS = 8 };

enum { MAX_WHIR_LEVELS = 5, MAX_QUERIES = 256, MAX_POSITION_BITS = 24 };

/* The codewords of the tables, or of a later vector. */
typedef struct whir_level {
    uint64_t row_words;
    unsigned lane_bits, position_bits;
    unsigned work_bits, queries;
} whir_level;

static inline unsigned whir_last_level(const lane_layout *layout) {
    return (unsigned)divide_up(max_u64(layout->lane_bits, WHIR_FINAL_BITS) - WHIR_FINAL_BITS, WHIR_ROUNDS);
}

whir_level whir_level_of(const lane_layout *layout, unsigned level);

/* The bits of work before a challenge with so many bad values. */
unsigned whir_work_against(const field_ops *field, uint64_t bad);

/* The bad values of mu, and of a round's challenge. */
static inline uint64_t whir_bad_combinations(const lane_layout *layout) {
    return (layout->lanes - 1) << (layout->lane_bits + 1);
}

static inline uint64_t whir_bad_folds(const whir_level *level, unsigned round) {
    return power_of_two(level->position_bits + WHIR_ROUNDS - 1 - round);
}

/* The probability that a false claim is opened. */
double whir_error(const lane_layout *layout);

/* No opening of a commitment of so many lanes is longer. */
size_t whir_most_bytes(const field_ops *field, uint64_t lanes);
