/* What a statement claims of any heights and publics: its tables' constraints, sums and lookups, compiled.
 * This is what a key would hold. Only the calls that build a statement write it. */
#pragma once

#include "engine/air/affine.h"
#include "engine/air/program.h"

enum { MAX_TABLES = 4096, MAX_SUMS = 1 << 17, MAX_PUBLICS = 1 << 16 };

#define FREE_COUNT_HINT "a lookup whose count is a field weight needs free_count"

typedef struct air_sum {
    cubesum_expr of;
    cubesum_program *program;
    bool has_eq;
} air_sum;

typedef struct air_bus {
    const char *name;
    uint64_t name_print; /* which is quicker to compare */
    size_t lookup_count;
    bool has_listing;
} air_bus;

typedef struct air_lookup {
    uint32_t bus, first_output, value_count; /* its count is the output after its values */
    bool has_max_count, has_free_count, has_constant_count;
    bool needs_rows; /* for a verifier to tell that its count does not wrap */
    uint64_t max_count;
} air_lookup;

/* A table's lookups, and all their expressions as the outputs of one program. */
typedef struct lookup_list {
    air_lookup *items;
    cubesum_expr *outputs;
    size_t first; /* among all of the system's */
    size_t count, output_count;
    /* Once the system is finished; NULL without lookups. The second has only the counts. */
    cubesum_program *program, *counts;
    /* The outputs as sums of atoms, which is how they are proved. The leaf claim weighs each atom once. */
    affine_forms forms;
    cubesum_program *atoms, *computed_atoms; /* the latter NULL if there are none */
} lookup_list;

typedef struct air_table {
    const char *name;
    cubesum_next next;
    cubesum_builder *builder;
    size_t first_sum, sum_count;
    cubesum_expr *constraints;
    size_t constraint_count;
    lookup_list lookups;
    /* Once the system is finished. */
    cubesum_program *zerocheck; /* NULL without constraints */
    cubesum_type *types;
    uint32_t column_count;
} air_table;

typedef enum claim_kind { CLAIM_SUM, CLAIM_ZERO, CLAIM_LEAVES } claim_kind;

typedef struct air_claim {
    claim_kind kind;
    size_t table, sum; /* the latter only of that kind */
    const cubesum_program *program;
    bool has_eq;
} air_claim;

typedef struct constraint_system {
    const field_ops *field;
    cubesum_order order;
    cubesum_builder *public_names; /* node i + 1 is public i */
    air_table *tables;
    air_sum *sums;
    air_bus *buses;
    size_t public_count, table_count, sum_count, bus_count, lookup_count;
    unsigned lookup_pow_bits, skip;
    bool names_skip; /* else the prover chooses one */
    /* Once it is finished. */
    air_claim *claims; /* table by table: its sums, its zerocheck, its leaves */
    size_t claim_count, most_constraints;
} constraint_system;
