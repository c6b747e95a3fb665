/* A proof in memory, and its stored form. */
#pragma once

#include "cubesum/proof.h"
#include "statement.h"

/* One sumcheck's part of a proof. */
typedef struct sumcheck_messages {
    cubesum_value *quotient, *rounds, *evaluations;
    size_t quotient_count, round_count, round_coefficients, evaluation_count;
} sumcheck_messages;

/* Only the prover may write through it. */
sumcheck_messages messages_of(const cubesum_proof *proof, const sumcheck *part);

/* `view` comes first, so that cubesum_proof_destroy can find the rest from it. */
typedef struct owned_proof {
    cubesum_proof view;
    arena memory;
    cubesum_value *sums, *gkr;
    uint8_t *bytes;
} owned_proof;

/* A proof of the statement's shape with room for its values and bytes, or NULL. */
owned_proof *proof_allocate(const cubesum_statement *statement, const digest *binding);

/* Writes the bytes from the values. */
void proof_encode(owned_proof *proof);
