/* The columns and claims of one table of a statement file. */
#pragma once

#include "data_source.h"

typedef struct file_table {
    const char *name;
    uint64_t height; /* of its sources; if none is open, one that the statement allows */
    unsigned variables;
    json_t *column_names; /* but for the periodic ones */
    size_t source_count, sum_count, constraint_count, lookup_count;
} file_table;

typedef struct table_reader {
    const cubesum_field_info *field;
    cubesum_statement *statement;
    cubesum_builder *builder;
    file_table *table;
    bool drops_equals;
} table_reader;

/* Those of all of its sources, which stand in the list at `data`. */
cubesum_status table_declare_columns(const table_reader *self, const data_source *sources, const place *data,
                                     cubesum_error *error);

/* Adds the lets, sums, constraints and lookups of an entry of `tables`, and counts them. */
cubesum_status table_read_claims(const table_reader *self, const json_node *entry, cubesum_error *error);

/* Only the last of those, from a list that may be absent. */
cubesum_status table_read_lookups(const table_reader *self, const json_node *list, cubesum_error *error);
