/* What a statement claims of any heights and publics: its tables' constraints, sums and lookups, compiled.
 * This is what a key holds. Only the calls that build a statement write it. */
#pragma once

#include "cubesum/statement.h"
#include "engine/air/affine.h"
#include "engine/air/program.h"

enum { MAX_TABLES = 4096, MAX_BUSES = 4096, MAX_SUMS = 1 << 17, MAX_PUBLICS = 1 << 16 };

/* A key has a weight for each height bound and each table. */
enum { MAX_HEIGHT_BOUNDS = 1 << 16, MAX_HEIGHT_WEIGHTS = 1 << 20 };

#define FREE_COUNT_HINT "a lookup whose count is a field weight needs free_count"

typedef struct air_sum {
    cubesum_expr of;
    cubesum_program *program;
    bool has_eq;
} air_sum;

typedef struct air_bus {
    const char *name;
    uint64_t name_print; /* which is quicker to compare */
    /* A denominator weighs these before and after a tuple's values. The second is not 0. */
    uint64_t first_tag, last_tag;
    size_t lookup_count;
    bool has_listing;
    bool is_counted; /* once the system is finished */
} air_bus;

/* How a verifier with a key knows that a count does not wrap; see "Bounds on counts" in docs/protocol.md. */
typedef enum count_kind { COUNT_KNOWN, COUNT_SUMMED, COUNT_CONSTRAINED } count_kind;

typedef struct air_lookup {
    uint32_t bus, first_output, value_count; /* its count is the output after its values */
    bool has_max_count, has_free_count, has_constant_count;
    bool needs_rows; /* for a verifier to tell that its count does not wrap */
    uint64_t max_count;
    const char *name; /* may be NULL */
    /* Once the system is finished. */
    count_kind kind;
    bool has_leading_minus;
    bool is_counted; /* it lists the tuples whose uses the prover counts, in this column */
    uint32_t counted_column;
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

static inline cubesum_expr lookup_count_expression(const lookup_list *list, size_t index) {
    return list->outputs[list->items[index].first_output + list->items[index].value_count];
}

/* How much of a table its statement declares. The bounds on its counts add to that. */
typedef struct declared_part {
    uint32_t nodes, columns;
    size_t constraints;
} declared_part;

/* Counts that are bounded by their binary digits, which are the table's last columns. */
typedef struct digit_list {
    uint64_t *bounds;
    size_t count;
    cubesum_program *values; /* an output for each; NULL without any */
} digit_list;

typedef struct air_table {
    const char *name; /* empty for that of the public lookups */
    cubesum_next next;
    cubesum_builder *builder;
    size_t first_sum, sum_count;
    cubesum_expr *constraints;
    const char **constraint_names; /* any may be NULL */
    size_t constraint_count;
    lookup_list lookups;
    uint64_t min_rows, max_rows;
    bool evaluates_all_next_rows; /* and not only those that its claims reach */
    /* By column: of the first `marked_count`, and of all once the system is finished. */
    bool *is_witness, *is_counted;
    size_t marked_count;
    /* Once the system is finished. */
    declared_part declared;
    digit_list digits;
    cubesum_program *zerocheck; /* NULL without constraints */
    cubesum_type *types;
    uint32_t column_count, witness_count, counted_count;
} air_table;

/* Whether a key leaves its height to the proof. A range table of counts alone must not grow. */
static inline bool air_has_free_height(const air_table *table) {
    return table->declared.columns > table->counted_count && table->witness_count == table->column_count;
}

static inline bool air_is_public(const air_table *table) { return !table->name[0]; }

/* False without memory. */
static inline bool air_add_constraint(air_table *table, arena *memory, cubesum_expr constraint,
                                      const char *name) {
    if (!ARENA_GROW(memory, table->constraints, table->constraint_count) ||
        !ARENA_GROW(memory, table->constraint_names, table->constraint_count))
        return false;
    table->constraint_names[table->constraint_count] = name;
    table->constraints[table->constraint_count++] = constraint;
    return true;
}

/* What messages call a table. */
typedef struct table_label {
    char text[MAX_NAME_BYTES + sizeof "table \"\""];
} table_label;

static inline table_label air_label(const air_table *table) {
    table_label label = {"the public lookups"};
    if (!air_is_public(table))
        snprintf(label.text, sizeof label.text, "table \"%s\"", table->name);
    return label;
}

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
    cubesum_height_bound *height_bounds;
    size_t public_count, table_count, sum_count, bus_count, lookup_count, height_bound_count;
    unsigned lookup_pow_bits, skip;
    bool names_skip; /* else the prover chooses one */
    bool has_witness, has_counted_columns;
    cubesum_hash hash;
    unsigned slabs;
    /* Once it is finished. */
    air_claim *claims; /* table by table: its sums, its zerocheck, its leaves */
    size_t claim_count;
    uint32_t *sorted_publics; /* their numbers, by name */
} constraint_system;

static inline const char *system_public_name(const constraint_system *system, size_t index) {
    return system->public_names->nodes[index + 1].name;
}

/* All but that of the public lookups, which is the last. Only these have their heights in a proof. */
static inline size_t system_named_tables(const constraint_system *system) {
    return system->table_count -
           (system->table_count > 0 && air_is_public(&system->tables[system->table_count - 1]));
}
