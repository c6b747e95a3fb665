/* The claims of one table of a statement file. */
#pragma once

#include "json.h"

typedef struct file_table {
    const char *name;
    uint64_t height; /* of its sources; if none is open, one that the statement allows */
    unsigned variables;
    json_t *column_names;
    size_t source_count, sum_count, constraint_count, lookup_count;
} file_table;

typedef struct table_reader {
    const cubesum_field_info *field;
    cubesum_statement *statement;
    cubesum_builder *builder; /* which has the table's columns */
    file_table *table;
    bool drops_equals;
} table_reader;

/* Adds the lets, sums, constraints and lookups of an entry of `tables`, and counts them. */
cubesum_status table_read_claims(const table_reader *self, const json_node *entry, cubesum_error *error);
