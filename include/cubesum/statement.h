/* A statement: the shapes of some tables, and claims about them. It holds no rows. */
#ifndef CUBESUM_STATEMENT_H
#define CUBESUM_STATEMENT_H

#include "expression.h"
#include "source.h"

CUBESUM_BEGIN_DECLARATIONS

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

/* Checks the whole, which needs at least one claim. From here on the statement cannot change. */
CUBESUM_API cubesum_status cubesum_statement_finish(cubesum_statement *statement, cubesum_error *error);

/* cubesum_program_prepare for all the claims of a finished statement. */
CUBESUM_API cubesum_status cubesum_statement_prepare(cubesum_context *context,
                                                     const cubesum_statement *statement,
                                                     cubesum_error *error);

CUBESUM_END_DECLARATIONS
#endif
