/* A table's height and its bounds, from its entry and its sources. */
#pragma once

#include "data_source.h"
#include "table.h"

/* Fills in the bounds of `spec`. */
cubesum_status heights_read_bounds(cubesum_table_spec *spec, const json_node *entry, cubesum_error *error);

/* Then gives the table its height and variables, and narrows the bounds where a source fixes the height.
 * `told` is the height of a witness that is not open, or NULL. */
cubesum_status heights_settle(file_table *table, cubesum_table_spec *spec, const data_source *sources,
                              const json_t *told, const json_node *entry, cubesum_error *error);
