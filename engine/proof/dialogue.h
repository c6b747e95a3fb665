/* The transcript's steps, which prover and verifier take alike. Each reads the proof so far. */
#pragma once

#include "cubesum/proof.h"
#include "engine/transcript.h"
#include "statement.h"

typedef struct dialogue {
    cubesum_transcript transcript;
    const cubesum_statement *statement;
    const cubesum_proof *proof;
    element *constraint_weights;                    /* as many as any table needs */
    cubesum_value eq_rounds[CUBESUM_MAX_VARIABLES]; /* the zerochecks' eq coordinate in each round */
    element *claim_weights;
} dialogue;

/* Observes the statement and the binding, and draws what the zerochecks need. */
cubesum_status dialogue_open(dialogue *self, arena *memory, const cubesum_statement *statement,
                             const cubesum_proof *proof, cubesum_error *error);

/* The eq point of a table's zerocheck. */
void dialogue_eq_point(const dialogue *self, cubesum_value *point, const statement_table *table);

/* Observes all sums. Only then is the batching weight drawn: claim i weighs its power i. */
void dialogue_weigh_claims(dialogue *self);

/* Observes a round's polynomial, and draws its challenge. */
cubesum_value dialogue_round(dialogue *self, size_t round);
