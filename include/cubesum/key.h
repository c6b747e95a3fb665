/* Verifying keys, with which a committed proof is checked without its statement or its tables. All but
 * cubesum_key_create is also in the library cubesum_verify, which needs no GPU, MPI or OpenMP. */
#ifndef CUBESUM_KEY_H
#define CUBESUM_KEY_H

#include "proof.h"

CUBESUM_BEGIN_DECLARATIONS

/* A statement without its free heights and its publics' values, and a commitment to its fixed columns. */
struct cubesum_key {
    const uint8_t *bytes; /* the key as it is stored */
    size_t byte_count;
    unsigned version;
    cubesum_field field;
    cubesum_order order;
    cubesum_hash hash;
    unsigned slabs;
    uint8_t digest[CUBESUM_DIGEST_BYTES]; /* the SHA-256 of the bytes */
    const char *const *public_names;      /* sorted */
    size_t public_count;
    /* One of each for every table. A proof's sums are those of the tables in turn. */
    const char *const *table_names;
    const uint64_t *min_rows, *max_rows;
    const size_t *sum_counts;
    size_t table_count;
    size_t max_proof_bytes; /* no proof for this key is longer */
    /* Each has a weight for every table. */
    const cubesum_height_bound *height_bounds;
    size_t height_bound_count;
};

/* Collective. Makes a statement's key. Equal statements and fixed columns give equal bytes.
 * In:      `statement`, which is finished; `data`, this rank's cubesum_slab_rows. It has the sources of all
 *          columns, or those of the fixed ones alone. No witness column is read.
 * Out:     `key`, the same on every rank, for cubesum_key_destroy.
 * Returns: CUBESUM_OK; CUBESUM_REJECTED if a count of fixed columns exceeds its max_count; CUBESUM_INVALID if
 *          a bus's counts could wrap around p. */
CUBESUM_API cubesum_status cubesum_key_create(cubesum_context *context, cubesum_key **key,
                                              const cubesum_statement *statement, const cubesum_data *data,
                                              cubesum_error *error);

/* Decodes a stored key. A key says what is proved, so take it, or its digest, from a source that you trust.
 * In:      `bytes`, `byte_count` of them, which are copied.
 * Out:     `key`, for cubesum_key_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the bytes are malformed. */
CUBESUM_API cubesum_status cubesum_key_decode(cubesum_key **key, const void *bytes, size_t byte_count,
                                              cubesum_error *error);

/* Frees a key, with all that its members point to.
 * In:      `key`, from cubesum_key_create or cubesum_key_decode, or NULL. */
CUBESUM_API void cubesum_key_destroy(cubesum_key *key);

/* Sets the least soundness that cubesum_key_verify accepts. Unless you call this, that is the floor of the
 * statement for a key that was created, and CUBESUM_DEFAULT_MIN_BITS for one that was decoded.
 * In:      `bits`, the floor.
 * Returns: CUBESUM_OK. */
CUBESUM_API cubesum_status cubesum_key_set_min_bits(cubesum_key *key, unsigned bits, cubesum_error *error);

/* Checks a committed proof. It then shows that its sums are right and all claims hold, for some witness
 * columns of its heights.
 * In:      `proof`; `names` and `values`, `public_count` of each, which give every public of the key once, in
 *          any order. They may be NULL if there are none.
 * Out:     `bits`, unless it is NULL: the soundness at the proof's heights.
 * Returns: CUBESUM_OK if the proof is right; CUBESUM_REJECTED if it is not, if its heights break a bound of
 *          the key, or if a bus's counts could wrap at them; CUBESUM_INVALID if a public is missing or
 *          unknown, or the soundness is below the floor. */
CUBESUM_API cubesum_status cubesum_key_verify(const cubesum_key *key, double *bits,
                                              const cubesum_proof *proof, const char *const *names,
                                              const cubesum_value *values, size_t public_count,
                                              cubesum_error *error);

CUBESUM_END_DECLARATIONS

#endif
