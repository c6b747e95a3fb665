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

#define CUBESUM_MAX_SPONGE_WORDS 16

/* All that a transcript remembers. Its width is 16 words, or 8 in Goldilocks, and its rate half of that. */
typedef struct cubesum_sponge_state {
    uint64_t words[CUBESUM_MAX_SPONGE_WORDS]; /* below p; 0 beyond the width */
    unsigned pending;   /* inputs since the last permutation, which are the first words; below the rate */
    unsigned available; /* outputs that are left, at most the rate. It has no effect beside pending inputs */
} cubesum_sponge_state;

/* Makes a transcript that has observed nothing.
 * In:      `field` and `sponge`, which pick the permutation and its padding.
 * Out:     `transcript`, for cubesum_transcript_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for an unknown field or sponge. */
CUBESUM_API cubesum_status cubesum_transcript_create(cubesum_transcript **transcript, cubesum_field field,
                                                     cubesum_sponge sponge, cubesum_error *error);

/* Frees a transcript.
 * In:      `transcript`, or NULL. */
CUBESUM_API void cubesum_transcript_destroy(cubesum_transcript *transcript);

/* Reads a transcript's state, so that another sponge can go on from it.
 * Returns: the state. */
CUBESUM_API cubesum_sponge_state cubesum_transcript_state(const cubesum_transcript *transcript);

/* Has a transcript go on from another sponge of its field and kind.
 * In:      `state`, that sponge's.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a word or a count out of range. Then nothing is changed. */
CUBESUM_API cubesum_status cubesum_transcript_set_state(cubesum_transcript *transcript,
                                                        const cubesum_sponge_state *state,
                                                        cubesum_error *error);

/* Observes base elements.
 * In:      `words`, `count` of them; NULL if there are none.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a word that is not below p. Then nothing is observed. */
CUBESUM_API cubesum_status cubesum_transcript_observe(cubesum_transcript *transcript, const uint64_t *words,
                                                      size_t count, cubesum_error *error);

/* Observes extension values, each as its coefficients, lowest first.
 * In:      `values`, `count` of them; NULL if there are none.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a coefficient out of range. Then nothing is observed. */
CUBESUM_API cubesum_status cubesum_transcript_observe_values(cubesum_transcript *transcript,
                                                             const cubesum_value *values, size_t count,
                                                             cubesum_error *error);

/* Draws a base element.
 * Returns: the element, which is below p. */
CUBESUM_API uint64_t cubesum_transcript_sample(cubesum_transcript *transcript);

/* Draws an extension value, one base element for each coefficient, lowest first.
 * Returns: the value. */
CUBESUM_API cubesum_value cubesum_transcript_sample_value(cubesum_transcript *transcript);

/* Draws a base element, and keeps its low bits.
 * In:      `bits`, how many.
 * Out:     `sample`, which is below 2^bits.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID unless 2^bits is below p. */
CUBESUM_API cubesum_status cubesum_transcript_sample_bits(cubesum_transcript *transcript, uint64_t *sample,
                                                          unsigned bits, cubesum_error *error);

/* Does a proof of work on the CPU, and advances as checking it does.
 * In:      `bits`, its difficulty.
 * Out:     `witness`, the smallest nonce that passes.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID unless 2^bits is below p and some element passes. */
CUBESUM_API cubesum_status cubesum_transcript_grind(cubesum_transcript *transcript, uint64_t *witness,
                                                    unsigned bits, cubesum_error *error);

/* Checks a proof of work: observes the nonce, and samples bits that must all be zero.
 * In:      `bits`, how many, where 0 leaves the transcript as it is; `witness`, the nonce.
 * Returns: CUBESUM_OK; CUBESUM_REJECTED if the nonce is wrong; CUBESUM_INVALID unless 2^bits is below p. */
CUBESUM_API cubesum_status cubesum_transcript_check_witness(cubesum_transcript *transcript, unsigned bits,
                                                            uint64_t witness, cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
