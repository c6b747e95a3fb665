/* A statement's parts. */
#pragma once

#include "cubesum/statement.h"
#include "engine/expression/builder.h"
#include "engine/expression/program.h"
#include "kernels/sha256.h"

enum { PROTOCOL_VERSION = 1 };

typedef struct statement_sum {
    cubesum_expr of;
    cubesum_program *program;
    const cubesum_value *eq, *equals; /* either may be NULL */
} statement_sum;

/* A sum, or a table's zerocheck. */
typedef struct statement_claim {
    size_t table;
    const cubesum_program *program;
    const statement_sum *sum; /* NULL for a zerocheck */
} statement_claim;

typedef struct statement_table {
    const char *name;
    uint64_t height;
    unsigned variables;
    cubesum_next next;
    cubesum_builder *builder;
    size_t first_sum, sum_count;
    cubesum_expr *constraints;
    size_t constraint_count;
    /* Known once the statement is finished. */
    cubesum_program *zerocheck; /* NULL without constraints */
    cubesum_type *types;
    uint32_t *next_places;
    uint32_t column_count, next_count;
    size_t first_evaluation;
} statement_table;

struct cubesum_statement {
    arena memory;
    const field_ops *field;
    cubesum_order order;
    cubesum_builder *public_names; /* node i + 1 is public i */
    cubesum_value *publics;
    statement_table *tables;
    statement_sum *sums;
    size_t public_count, table_count, sum_count;

    bool is_finished;
    statement_claim *claims; /* table by table: its sums, and then its zerocheck */
    size_t claim_count, evaluation_count, most_constraints;
    unsigned round_count, round_coefficients;
    digest digest;
};

cubesum_status check_open(const cubesum_statement *statement, cubesum_error *error);
cubesum_status check_finished(const cubesum_statement *statement, cubesum_error *error);

/* digest.c: hashes everything that the statement says, as docs/protocol.md lays it out. */
cubesum_status statement_digest(const cubesum_statement *statement, digest *result, cubesum_error *error);

/* The encodings of that page. */
void hash_number(sha256 *hasher, uint64_t number);
void hash_text(sha256 *hasher, const char *text);
