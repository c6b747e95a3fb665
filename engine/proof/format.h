/* A proof in memory, and its stored form. */
#pragma once

#include "cubesum/proof.h"
#include "statement.h"

/* `view` comes first, so that cubesum_proof_destroy can find the rest from it. */
typedef struct owned_proof {
    cubesum_proof view;
    arena memory;
    cubesum_value *sums, *rounds, *evaluations, *gkr;
    uint8_t *bytes;
} owned_proof;

/* A proof of the statement's shape with room for its values and bytes, or NULL. */
owned_proof *proof_allocate(const cubesum_statement *statement, const digest *binding);

/* Writes the bytes from the values. */
void proof_encode(owned_proof *proof);
