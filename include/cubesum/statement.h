/* A statement: the shapes of some tables, and claims about them. It holds no rows. */
#ifndef CUBESUM_STATEMENT_H
#define CUBESUM_STATEMENT_H

#include "expression.h"
#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

/* Of all tables together. docs/statements.md lists the other limits. */
#define CUBESUM_MAX_STATEMENT_COLUMNS (1 << 22)

#define CUBESUM_DEFAULT_MIN_BITS 100

typedef struct cubesum_statement cubesum_statement;

typedef struct cubesum_table_spec {
    size_t size;
    const char *name; /* not empty, and unique in the statement */
    uint64_t height;
    cubesum_next next;
} cubesum_table_spec;

typedef struct cubesum_sum_spec {
    size_t size;
    cubesum_expr of;
    const cubesum_value *eq;     /* NULL, or a point of ceil(log2 height) coordinates */
    const cubesum_value *equals; /* NULL to let the prover find the sum */
} cubesum_sum_spec;

/* On each bus, over all tables and rows, the counts of each distinct tuple of values add up to zero, as
 * signed integers. Give all uses of a tuple one sign, and the table that lists it the other: +1 and -1 cancel
 * whether it is listed or not. */
typedef struct cubesum_lookup_spec {
    size_t size;
    const char *bus;
    const cubesum_expr *values;
    size_t value_count; /* may be 0 */
    cubesum_expr count;
    const uint64_t *max_count; /* NULL, or a bound on the count's magnitude, to which every row is held */
    /* The count is a field weight, which may wrap around p. This is no part of what a proof is bound to. */
    bool free_count;
} cubesum_lookup_spec;

/* Add the publics, then the tables with their claims, then finish. Everything is copied. */
CUBESUM_API cubesum_status cubesum_statement_create(cubesum_statement **statement, cubesum_field field,
                                                    cubesum_order order, cubesum_error *error);
CUBESUM_API void cubesum_statement_destroy(cubesum_statement *statement);

CUBESUM_API cubesum_status cubesum_statement_add_public(cubesum_statement *statement, const char *name,
                                                        const cubesum_value *value, cubesum_error *error);

/* Lends the table's builder until the statement is finished, for its columns, lets and expressions. The
 * publics are declared in it already. */
CUBESUM_API cubesum_status cubesum_statement_add_table(cubesum_statement *statement,
                                                       cubesum_builder **builder,
                                                       const cubesum_table_spec *table, cubesum_error *error);

/* Adds a claim to the table that was added last. */
CUBESUM_API cubesum_status cubesum_statement_add_sum(cubesum_statement *statement,
                                                     const cubesum_sum_spec *sum, cubesum_error *error);

/* Adds a constraint to that table: an expression that vanishes on every real row. */
CUBESUM_API cubesum_status cubesum_statement_add_zero(cubesum_statement *statement, cubesum_expr constraint,
                                                      cubesum_error *error);

/* Adds a lookup to that table. */
CUBESUM_API cubesum_status cubesum_statement_add_lookup(cubesum_statement *statement,
                                                        const cubesum_lookup_spec *lookup,
                                                        cubesum_error *error);

/* The proof of work before the lookups' challenges: from 0 to 30 bits, and 16 unless you call this. */
CUBESUM_API cubesum_status cubesum_statement_set_lookup_pow_bits(cubesum_statement *statement, unsigned bits,
                                                                 cubesum_error *error);

/* The constraints take their first `skip` variables in one univariate round, and then have a sumcheck and a
 * final point of their own. From 0, for no such round, to CUBESUM_MAX_SKIP. Unless you call this, the prover
 * chooses from the tables' shapes and the verifier accepts any; but with your own commitment it is 0. */
CUBESUM_API cubesum_status cubesum_statement_set_skip(cubesum_statement *statement, unsigned skip,
                                                      cubesum_error *error);

/* Checks the whole, which needs at least one claim. From here on the statement cannot change. */
CUBESUM_API cubesum_status cubesum_statement_finish(cubesum_statement *statement, cubesum_error *error);

/* -log2 of the soundness error of a finished statement's proofs, as docs/protocol.md defines it. Unless it
 * names a skip, this is that of the weakest one that a verifier accepts. */
CUBESUM_API cubesum_status cubesum_statement_soundness(const cubesum_statement *statement, double *bits,
                                                       cubesum_error *error);

/* Proving and verifying return CUBESUM_INVALID if that soundness is below this floor, which is
 * CUBESUM_DEFAULT_MIN_BITS unless you call this. It changes no proof, and may be set after finishing too. */
CUBESUM_API cubesum_status cubesum_statement_set_min_bits(cubesum_statement *statement, unsigned bits,
                                                          cubesum_error *error);

/* cubesum_program_prepare for the claims of a finished statement, as far as its heights gain from that. */
CUBESUM_API cubesum_status cubesum_statement_prepare(cubesum_context *context,
                                                     const cubesum_statement *statement,
                                                     cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
