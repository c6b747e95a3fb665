/* A sumcheck driven by the caller: read the round polynomials, bind a challenge, repeat, and read the final
 * evaluations. Transcript and batching are the caller's. */
#ifndef CUBESUM_SESSION_H
#define CUBESUM_SESSION_H

#include "expression.h"
#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

typedef struct cubesum_session cubesum_session;

/* The sum, over a table's real rows, of a program's outputs. Columns, next-row columns and selectors are zero
 * on the padding rows, and the summand is C(x) - C(0) * pad(x), with pad the multilinear extension of
 * "row >= height". */
typedef struct cubesum_claim {
    size_t size;
    const cubesum_program *program; /* outlives the session; the values below are copied */
    const cubesum_value *publics;   /* one for each public that was declared */
    const cubesum_value *weights;   /* one for each output; NULL for all ones, but see below */
    const cubesum_value *eq;        /* one for each variable: multiplies row x by eq(point, x). May be NULL */
    /* A zerocheck: every output vanishes on every real row, so the sum is 0 and less is computed. It needs
     * `eq`, and with several outputs `weights`. If eq, weights and challenges are random and a row fails,
     * then creating the session or one of the table's binds returns CUBESUM_REJECTED, with the first such row
     * and its output in the message. */
    bool is_zero;
} cubesum_claim;

typedef struct cubesum_table {
    size_t size;
    uint64_t height;    /* over all ranks, at least 1 */
    unsigned variables; /* 0 for ceil(log2 height); more pads the table further */
    const cubesum_source *sources;
    size_t source_count;
    const cubesum_claim *claims; /* without any, the columns are only evaluated */
    size_t claim_count;
    const char *name; /* for messages; may be NULL, and else outlives the session */
    cubesum_next next;
} cubesum_table;

/* Which rounds a table with fewer variables than the tallest takes part in. */
typedef enum cubesum_alignment { CUBESUM_START_TOGETHER = 0, CUBESUM_END_TOGETHER = 1 } cubesum_alignment;

typedef struct cubesum_session_config {
    size_t size;
    cubesum_field field;
    cubesum_order order;
    cubesum_alignment alignment;
    const cubesum_table *tables;
    size_t table_count;
    /* If not 0, the first round is a univariate skip. It binds the first `skip` variables of every table with
     * one challenge: where they read j, a column's value is that of a polynomial at g^j, with g the generator
     * of the subgroup of size 2^skip. A table of fewer variables is padded. eq leaves those variables out,
     * and their coordinates are not used. The tables must start together. */
    unsigned skip;
} cubesum_session_config;

/* Compiles a program to machine code for the context's GPU, for any table, or loads that from the disk cache,
 * and waits for it. Without this, a program's first session on a machine is interpreted; docs/embedding.md
 * has the rest. On the CPU it does nothing. CUBESUM_FAILED if NVRTC is missing. */
CUBESUM_API cubesum_status cubesum_program_prepare(cubesum_context *context, const cubesum_program *program,
                                                   cubesum_error *error);

/* Exactly the bytes that a session asks of this rank's allocator. No column is read. */
CUBESUM_API cubesum_status cubesum_session_workspace(const cubesum_context *context, size_t *bytes,
                                                     const cubesum_session_config *config,
                                                     cubesum_error *error);

/* Collective. Computes the claims' sums and the first round. Columns stay borrowed until the last bind. */
CUBESUM_API cubesum_status cubesum_session_create(cubesum_context *context, cubesum_session **session,
                                                  const cubesum_session_config *config, cubesum_error *error);
CUBESUM_API void cubesum_session_destroy(cubesum_session *session);

/* The number of challenges that the session takes in all. */
CUBESUM_API unsigned cubesum_session_rounds(const cubesum_session *session);

/* A claim's sum over the variables that are not bound yet: at first the claimed sum, and in the end the
 * summand at the final point. Claims are numbered through all tables. */
CUBESUM_API cubesum_status cubesum_session_sum(const cubesum_session *session, cubesum_value *sum,
                                               size_t claim, cubesum_error *error);

#define CUBESUM_MAX_ROUND_COEFFICIENTS (CUBESUM_MAX_DEGREE + 2)
#define CUBESUM_SKIP_COEFFICIENTS(degree, skip) ((degree) * (((size_t)1 << (skip)) - 1) + 1)

/* A claim's polynomial in this round, eq factor included, as ascending coefficients. `count` becomes the
 * program's degree plus 1, plus 1 more with eq; or 0 if the table sits this round out. In a skip it becomes
 * CUBESUM_SKIP_COEFFICIENTS of that degree, and the claim's sum is the polynomial's over the subgroup. */
CUBESUM_API cubesum_status cubesum_session_polynomial(const cubesum_session *session,
                                                      cubesum_value *coefficients, size_t *count,
                                                      size_t claim, cubesum_error *error);

/* Collective. Ends this round and computes the next. After an error that is not about `challenge` or the
 * number of rounds, the session can only be destroyed. */
CUBESUM_API cubesum_status cubesum_session_bind(cubesum_session *session, const cubesum_value *challenge,
                                                cubesum_error *error);

/* This rank's cubesum_folded_rows of a table, after the challenges so far. */
CUBESUM_API cubesum_status cubesum_session_folded_rows(const cubesum_session *session, cubesum_rows *rows,
                                                       size_t table, cubesum_error *error);

/* Collective, between any two rounds. Writes those rows of the table's own columns, folded, as extension
 * values. This costs a sweep over what the next pass will read, and changes no later result. */
CUBESUM_API cubesum_status cubesum_session_read_folded(cubesum_session *session, const cubesum_target *target,
                                                       size_t table, cubesum_error *error);

/* Once all of a table's variables are bound: each column's multilinear extension at the challenges. */
CUBESUM_API cubesum_status cubesum_session_evaluations(const cubesum_session *session,
                                                       cubesum_value *evaluations, size_t table,
                                                       cubesum_error *error);

/* The same for the next-row columns that the table's claims name: `count` of them, and their column numbers,
 * ascending. The arrays need room for at most the table's columns. `columns` and `count` may be NULL. */
CUBESUM_API cubesum_status cubesum_session_next_evaluations(const cubesum_session *session,
                                                            cubesum_value *evaluations, size_t *columns,
                                                            size_t *count, size_t table,
                                                            cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
