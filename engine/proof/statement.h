/* A statement's parts. */
#pragma once

#include "cubesum/statement.h"
#include "engine/expression/builder.h"
#include "engine/expression/program.h"
#include "engine/gkr/forest.h"
#include "kernels/sha256.h"

enum { PROTOCOL_VERSION = 1, DEFAULT_POW_BITS = 16 };

typedef struct statement_sum {
    cubesum_expr of;
    cubesum_program *program;
    const cubesum_value *eq, *equals; /* either may be NULL */
} statement_sum;

typedef struct statement_bus {
    const char *name;
    uint64_t bound; /* of its counts' sum, as far as that is known; it sticks at UINT64_MAX */
} statement_bus;

typedef struct statement_lookup {
    uint32_t bus, first_output, value_count; /* its count is the output after its values */
    bool has_max_count;
    uint64_t max_count;
} statement_lookup;

/* A table's lookups, and all their expressions as the outputs of one program. */
typedef struct lookup_list {
    statement_lookup *items;
    cubesum_expr *outputs;
    size_t count, output_count;
    bool has_ext_counts;
    cubesum_program *program; /* once the statement is finished; NULL without lookups */
} lookup_list;

typedef enum claim_kind { CLAIM_SUM, CLAIM_ZERO, CLAIM_LEAVES } claim_kind;

typedef struct statement_claim {
    claim_kind kind;
    size_t table;
    const cubesum_program *program;
    const statement_sum *sum; /* NULL for the other kinds */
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
    lookup_list lookups;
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
    statement_bus *buses;
    size_t public_count, table_count, sum_count, bus_count;
    unsigned lookup_pow_bits;

    bool is_finished;
    statement_claim *claims; /* table by table: its sums, its zerocheck, its leaves */
    size_t claim_count, evaluation_count, most_constraints;
    unsigned round_count, round_coefficients;
    forest forest; /* a tree for each table with lookups, maybe none */
    digest digest;
};

cubesum_status check_open(const cubesum_statement *statement, cubesum_error *error);
cubesum_status check_finished(const cubesum_statement *statement, cubesum_error *error);

/* The table that takes the claims now. `what` is such a claim, for the message. */
cubesum_status last_table(cubesum_statement *statement, statement_table **table, const char *what,
                          cubesum_error *error);

/* buses.c: the lookups' part in finishing. */
cubesum_status compile_lookups(statement_table *table, arena *memory, cubesum_error *error);
cubesum_status finish_buses(cubesum_statement *statement, cubesum_error *error);

/* digest.c: hashes everything that the statement says, as docs/protocol.md lays it out. */
cubesum_status statement_digest(const cubesum_statement *statement, digest *result, cubesum_error *error);

/* The encodings of that page. */
void hash_number(sha256 *hasher, uint64_t number);
void hash_text(sha256 *hasher, const char *text);
