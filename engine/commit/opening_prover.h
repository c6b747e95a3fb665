/* Making an opening; see "The opening" in docs/commitment.md. */
#pragma once

#include "lane_reduction.h"
#include "whir.h"

/* The reduction's buffers and WHIR's share one part of its block. */
typedef struct opening_plan {
    reduction_plan reduction;
    whir_plan whir;
    staging_plan staging;
    size_t result_words, results_at, staged_at, block_bytes;
} opening_plan;

/* For claims of these shapes, of which at least one is made. Adds its cost. */
cubesum_status opening_plan_make(opening_plan *self, planner *total, const lane_plan *lanes,
                                 const opening_claims *claims, cubesum_error *error);

/* Collective. Writes it to a stream with space for any. CUBESUM_REJECTED if an evaluation is false. */
cubesum_status opening_prove(cubesum_context *context, const opening_plan *plan,
                             const held_commitment *committed, const opening_claims *claims,
                             opening_bytes *stream, cubesum_transcript *transcript, cubesum_error *error);
