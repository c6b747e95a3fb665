/* Opening one entry of a table's `data`, of any kind. */
#pragma once

#include "data_source.h"

static inline bool source_is_witness(const json_node *entry) {
    return json_is_true(json_object_get(entry->value, "witness"));
}

source_kind source_kind_of(const json_node *entry);

cubesum_status source_open(data_source *source, const cubesum_field_info *field, const json_node *entry,
                           const char *statement_path, bool may_be_empty, cubesum_error *error);

/* Finds the columns of a witness source, and touches no file. Its cubesum_source has the origin that it would
 * have if it were open, and no rows. */
cubesum_status source_declare(data_source *source, const cubesum_field_info *field, const json_node *entry,
                              cubesum_error *error);
void source_close(data_source *source);

/* A few bytes can declare a million columns, so those of all tables are counted before any is made. */
cubesum_status source_count_columns(const json_node *tables, cubesum_error *error);
