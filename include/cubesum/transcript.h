/* A Fiat-Shamir transcript on the Poseidon2 duplex sponge, bit for bit Plonky3's DuplexChallenger. */
#ifndef CUBESUM_TRANSCRIPT_H
#define CUBESUM_TRANSCRIPT_H

#include "field.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_transcript cubesum_transcript;

typedef enum cubesum_sponge {
    CUBESUM_SPONGE_DEFAULT = 0, /* clears the unused rate and adds the input's length */
    /* Plonky3 0.4.3, which OpenVM keeps. It does neither, so messages of different lengths can collide: use
     * it only where the protocol fixes every length. */
    CUBESUM_SPONGE_LEGACY = 1
} cubesum_sponge;

CUBESUM_API cubesum_status cubesum_transcript_create(cubesum_transcript **transcript, cubesum_field field,
                                                     cubesum_sponge sponge, cubesum_error *error);
CUBESUM_API void cubesum_transcript_destroy(cubesum_transcript *transcript);

/* Base elements, each below p. A call that fails observes nothing. */
CUBESUM_API cubesum_status cubesum_transcript_observe(cubesum_transcript *transcript, const uint64_t *words,
                                                      size_t count, cubesum_error *error);
CUBESUM_API cubesum_status cubesum_transcript_observe_values(cubesum_transcript *transcript,
                                                             const cubesum_value *values, size_t count,
                                                             cubesum_error *error);

CUBESUM_API uint64_t cubesum_transcript_sample(cubesum_transcript *transcript);
CUBESUM_API cubesum_value cubesum_transcript_sample_value(cubesum_transcript *transcript);

/* In the three calls below, 2^bits is below p. */
CUBESUM_API cubesum_status cubesum_transcript_sample_bits(cubesum_transcript *transcript, uint64_t *sample,
                                                          unsigned bits, cubesum_error *error);
/* Proof of work: finds the smallest witness, and advances as checking it does. */
CUBESUM_API cubesum_status cubesum_transcript_grind(cubesum_transcript *transcript, uint64_t *witness,
                                                    unsigned bits, cubesum_error *error);
/* Observes the witness and samples `bits` bits: CUBESUM_REJECTED unless all are zero. 0 bits do nothing. */
CUBESUM_API cubesum_status cubesum_transcript_check_witness(cubesum_transcript *transcript, unsigned bits,
                                                            uint64_t witness, cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
