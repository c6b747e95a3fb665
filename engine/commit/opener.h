/* What the steps of making an opening share. */
#pragma once

#include "commitment.h"
#include "engine/verifier/opening_channel.h"

/* Its results begin with a flag for the lanes. */
typedef struct opener {
    cubesum_context *context;
    const lane_layout *layout;
    const held_commitment *committed;
    const kernel_ops *kernels;
    char *block;
    result_buffer results;
    opening_channel channel;
    element point[MAX_POSITION_BITS];
    lane_reader lanes;
} opener;

static inline void *opener_results(const opener *self) { return self->results.words + FLAG_WORDS; }

static inline void *opener_totals(const opener *self) { return self->results.totals + FLAG_WORDS; }

static inline size_t opener_words(size_t bytes) { return FLAG_WORDS + divide_up(bytes, sizeof(uint64_t)); }

/* Brings so many bytes of results to the totals. With `is_shared` it is collective, and sums them. */
cubesum_status opener_collect(opener *self, size_t bytes, bool is_shared, cubesum_error *error);

static inline void opener_add_collect(planner *total, size_t bytes, bool is_shared) {
    if (is_shared)
        planner_add_collect(total, opener_words(bytes));
    else
        total->cost.work[WORK_PASSES]++;
}

/* Copies values on the device to the results, from place `first` of those on. */
void opener_give_values(const opener *self, uint64_t first, const element *values, uint64_t count);

/* Two columns whose products a sumcheck adds up. The second lies right after the first. */
typedef struct product_pair {
    element *values;
    uint64_t rows;
} product_pair;

enum { PRODUCT_PASS_ROUNDS = 2, PRODUCT_GRID_BYTES = sizeof(uint64_t) * MAX_PRODUCT_POINTS * ELEMENT_LIMBS };

/* A fold by some challenges, and the grid of some more rounds. */
typedef struct product_step {
    cubesum_order order;
    const element *challenges;
    unsigned fold_bits, rounds;
    element *out; /* NULL if the fold is not stored */
    uint64_t out_pitch;
} product_step;

/* Adds the grid to the results. */
void opener_queue_product(const opener *self, product_pair from, product_step wanted);

/* Plays the rounds of the grid in the totals. Each has half the bad challenges of the one before. */
cubesum_status opener_play_product(opener *self, element *challenges, cubesum_order order, unsigned rounds,
                                   uint64_t bad_challenges, cubesum_error *error);
