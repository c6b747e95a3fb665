/* Committing to tables. A rank encodes and hashes its own parts at all positions, sends each digest to the
 * rank that has its position, and builds the tree on what it gets. */
#pragma once

#include "lane_store.h"
#include "position_tree.h"

typedef struct commitment_plan {
    lane_plan lanes;
    size_t held_bytes; /* for as long as it can be opened: the tree, and any kept lanes */
    /* The block that only committing needs. */
    staging_plan staging;
    size_t result_words, results_at, sent_at, digests_at, words_at, staged_at, block_bytes;
} commitment_plan;

/* Adds its cost, and has the planner's machine hold it from then on. */
void commitment_plan_make(commitment_plan *self, planner *total, lane_source source, bool keeps_lanes);

typedef struct held_commitment {
    const commitment_plan *plan;
    char *kept;
    position_tree tree;
} held_commitment;

/* Collective. It lasts as long as `memory`. */
cubesum_status commitment_make(held_commitment *self, cubesum_context *context, arena *memory,
                               const commitment_plan *plan, cubesum_error *error);
