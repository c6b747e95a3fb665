/* The transcript's steps, which prover and verifier take alike. Each reads the proof so far. */
#pragma once

#include "cubesum/proof.h"
#include "engine/transcript.h"

/* Observes the statement, the binding and all sums. Only then is the batching weight drawn: claim i weighs
 * its power i. */
void dialogue_open(cubesum_transcript *transcript, element *weights, const field_ops *field,
                   const cubesum_proof *proof);

/* Observes a round's polynomial, and draws its challenge. */
cubesum_value dialogue_round(cubesum_transcript *transcript, const cubesum_proof *proof, size_t round);
