/* The Fiat-Shamir channel: the transcript's steps, which prover and verifier take alike. Each reads the proof
 * so far. */
#pragma once

#include "engine/math/transcript.h"
#include "engine/statement/format.h"

typedef struct channel {
    cubesum_transcript transcript;
    arena *memory;
    const instance *instance;
    const proof_layout *layout;
    const cubesum_proof *proof;
    /* By the claims' numbers, as far as they are drawn. */
    claim_inputs *claims;
    element *sums;
    element *batch_weights;                    /* of the current sumcheck's claims */
    element challenges[CUBESUM_MAX_VARIABLES]; /* of its rounds, in which a skip's stands for its variables */
} channel;

/* All claims' inputs, as far as no challenge has a part in them. */
cubesum_status channel_start_claims(claim_inputs **claims, arena *memory, const instance *claimed,
                                    unsigned skip, cubesum_error *error);

/* Observes the statement and the binding. The lookups come next, if there are any. */
cubesum_status channel_open(channel *self, arena *memory, const instance *claimed, const cubesum_proof *proof,
                            cubesum_error *error);

/* Gives a claim its weights, and its eq point from coordinates in the order of the rounds. */
cubesum_status channel_set_claim(channel *self, size_t claim, const element *weights,
                                 const element *coordinates, cubesum_error *error);

cubesum_status channel_draw_zerochecks(channel *self, cubesum_error *error);

/* Only once a sumcheck's sums are observed is the batching weight drawn: its claim i weighs the power i.
 * Gives the batched sum. */
element channel_begin_sumcheck(channel *self, const sumcheck_shape *part);

/* Each observes a message, and draws the challenge that follows it. */
element channel_skip(channel *self);
element channel_round(channel *self, const sumcheck_shape *part, size_t round);

/* So that the next sumcheck's challenges depend on all of this one. */
void channel_end_sumcheck(channel *self, const sumcheck_shape *part);
