/* A statement: the shapes of some tables, and claims about them. It holds no rows. */
#ifndef CUBESUM_STATEMENT_H
#define CUBESUM_STATEMENT_H

#include "expression.h"
#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

/* Of all tables together. docs/statements.md lists the other limits. */
#define CUBESUM_MAX_STATEMENT_COLUMNS (1 << 22)

#define CUBESUM_DEFAULT_MIN_BITS 100
#define CUBESUM_DEFAULT_POW_BITS 16

typedef struct cubesum_statement cubesum_statement;

typedef struct cubesum_table_spec {
    size_t size;
    const char *name; /* not empty, and unique in the statement */
    uint64_t height;
    cubesum_next next;
    /* 0 for no bound. A key allows a table of witness columns alone any height within these. */
    uint64_t min_rows, max_rows;
    bool may_be_empty; /* the least height is 0, at which all claims hold and all sums are 0; else it is 1 */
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
    const char *name; /* for messages alone; may be NULL */
} cubesum_lookup_spec;

/* The sum of each table's weight times its height is less than `below`. */
typedef struct cubesum_height_bound {
    const uint64_t *weights; /* of the first `weight_count` tables; any others weigh 0 */
    size_t weight_count;
    uint64_t below;
} cubesum_height_bound;

/* Makes an empty statement. Add the publics, then the tables with their claims, then finish. Everything that
 * you add is copied.
 * In:      `field` and `order`, those of all its tables.
 * Out:     `statement`, for cubesum_statement_destroy.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for an unknown field or order. */
CUBESUM_API cubesum_status cubesum_statement_create(cubesum_statement **statement, cubesum_field field,
                                                    cubesum_order order, cubesum_error *error);

/* Frees a statement, with the builders that it has lent.
 * In:      `statement`, which no session uses any more, or NULL. */
CUBESUM_API void cubesum_statement_destroy(cubesum_statement *statement);

/* Adds a constant that every table's expressions can name.
 * In:      `name`, a C identifier that may end in an index, as in "out[3]", and its `value`.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a name that is malformed or taken, or after the first table. */
CUBESUM_API cubesum_status cubesum_statement_add_public(cubesum_statement *statement, const char *name,
                                                        const cubesum_value *value, cubesum_error *error);

/* Adds a table, which the claims that follow belong to.
 * In:      `table`, its name and shape.
 * Out:     `builder`, for the table's columns, lets and expressions, with the publics declared already. The
 *          statement owns it, and lends it until it is finished.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the name is taken, the height is out of range, or the statement
 *          is finished. */
CUBESUM_API cubesum_status cubesum_statement_add_table(cubesum_statement *statement,
                                                       cubesum_builder **builder,
                                                       const cubesum_table_spec *table, cubesum_error *error);

/* Begins the public lookups, after the last table. The lookups that follow are made once each, as if by a
 * table of one row and no columns.
 * Out:     `builder`, for their expressions, with the publics declared already. It is lent as a table's is.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if they have been begun, or the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_begin_public_lookups(cubesum_statement *statement,
                                                                  cubesum_builder **builder,
                                                                  cubesum_error *error);

/* Makes columns of the table that was added last the prover's own. A statement with such columns has
 * committed proofs, which are verified without them. Proofs do not hide them.
 * In:      `first` and `count`, some of the columns that its builder has declared, counted from 0.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if there are no such columns, or the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_mark_witness(cubesum_statement *statement, size_t first,
                                                          size_t count, cubesum_error *error);

/* Makes columns of the table that was added last witness columns that the prover counts, and that have no
 * source. Exactly one lookup of the table must have the negative of each as its count. The prover fills the
 * column so that this lookup balances its bus. A key fixes the height of a table that has no other columns.
 * In:      `first` and `count`, as for cubesum_statement_mark_witness.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if there are no such columns, or the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_mark_counted(cubesum_statement *statement, size_t first,
                                                          size_t count, cubesum_error *error);

/* Adds a sum to the table that was added last.
 * In:      `sum`, with an expression of that table's builder.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the expression does not compile, there is no table, or the
 *          statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_add_sum(cubesum_statement *statement,
                                                     const cubesum_sum_spec *sum, cubesum_error *error);

/* Adds a constraint to the table that was added last.
 * In:      `constraint`, an expression of that table's builder that vanishes on every real row.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if that is no expression, there is no table, or the statement is
 *          finished. */
CUBESUM_API cubesum_status cubesum_statement_add_zero(cubesum_statement *statement, cubesum_expr constraint,
                                                      cubesum_error *error);

/* Adds a constraint that messages call by a name. No key or proof depends on the name.
 * In:      `constraint`, as for cubesum_statement_add_zero; `name`, any text of up to 255 bytes, or NULL.
 * Returns: what cubesum_statement_add_zero does, and CUBESUM_INVALID for a longer name. */
CUBESUM_API cubesum_status cubesum_statement_add_named_zero(cubesum_statement *statement,
                                                            cubesum_expr constraint, const char *name,
                                                            cubesum_error *error);

/* Adds a lookup to the table that was added last.
 * In:      `lookup`, with expressions of that table's builder.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the bus has no name, a constant count exceeds its max_count,
 *          there is no table, or the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_add_lookup(cubesum_statement *statement,
                                                        const cubesum_lookup_spec *lookup,
                                                        cubesum_error *error);

/* Bounds the sum of each table's weight times its height. Finishing holds the statement's own heights to the
 * bound, and a key those of each proof.
 * In:      `weights`, one for each of the first `weight_count` tables that have been added; it may be NULL if
 *          that is 0. Later tables weigh 0, and the public lookups have no weight. `below`, which the sum
 *          must be less than.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if there are fewer tables, the bounds exceed a limit of
 *          docs/statements.md, or the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_add_height_bound(cubesum_statement *statement,
                                                              const uint64_t *weights, size_t weight_count,
                                                              uint64_t below, cubesum_error *error);

/* Sets the proof of work before the lookups' challenges, which has 16 bits unless you call this.
 * In:      `bits`, from 0 to 30.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for more bits, or if the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_set_lookup_pow_bits(cubesum_statement *statement, unsigned bits,
                                                                 cubesum_error *error);

/* Has the constraints take their first variables in one univariate round; they then have a sumcheck and a
 * final point of their own. Unless you call this, the prover chooses from the tables' shapes and the verifier
 * accepts any; but with your own commitment it is 0.
 * In:      `skip`, how many variables: from 0, for no such round, to CUBESUM_MAX_SKIP.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for a larger skip, or if the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_set_skip(cubesum_statement *statement, unsigned skip,
                                                      cubesum_error *error);

/* Sets the hash of the statement's commitments, which is CUBESUM_SHA256 unless you call this.
 * In:      `hash`.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for an unknown hash, or if the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_set_hash(cubesum_statement *statement, cubesum_hash hash,
                                                      cubesum_error *error);

/* Sets the slabs of the statement's commitments, which are CUBESUM_DEFAULT_SLABS unless you call this. At
 * most so many ranks get rows of a committed proof, and each slab adds to its hashing.
 * In:      `slabs`, a power of two up to CUBESUM_MAX_SLABS.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID for any other number, or if the statement is finished. */
CUBESUM_API cubesum_status cubesum_statement_set_slabs(cubesum_statement *statement, unsigned slabs,
                                                       cubesum_error *error);

/* Checks the whole statement. If that succeeds, it cannot change any more; if not, it stays open.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if it has no claim, a claim does not compile, the bounds of a
 *          bus's counts add up to p or more, a count that reads a witness column has neither a max_count nor
 *          free_count, a counted column lacks its one lookup, its heights break a height bound, or it exceeds
 *          a limit of docs/statements.md. */
CUBESUM_API cubesum_status cubesum_statement_finish(cubesum_statement *statement, cubesum_error *error);

/* Gives the soundness of the statement's proofs, as docs/protocol.md defines it. Unless it names a skip, this
 * is that of the weakest one that a verifier accepts. With witness columns it counts the commitments too.
 * Out:     `bits`, -log2 of the soundness error.
 * Returns: CUBESUM_OK, or CUBESUM_INVALID if the statement is not finished. */
CUBESUM_API cubesum_status cubesum_statement_soundness(const cubesum_statement *statement, double *bits,
                                                       cubesum_error *error);

/* Sets the least soundness that proving and verifying accept, which is CUBESUM_DEFAULT_MIN_BITS unless you
 * call this. It changes no proof, and may be set after finishing too.
 * In:      `bits`, the floor.
 * Returns: CUBESUM_OK. */
CUBESUM_API cubesum_status cubesum_statement_set_min_bits(cubesum_statement *statement, unsigned bits,
                                                          cubesum_error *error);

/* Does cubesum_program_prepare for a statement's claims, as far as its heights gain from that.
 * In:      `statement`, which is finished.
 * Returns: CUBESUM_OK, or CUBESUM_FAILED if there is code to compile and NVRTC is missing. */
CUBESUM_API cubesum_status cubesum_statement_prepare(cubesum_context *context,
                                                     const cubesum_statement *statement,
                                                     cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
