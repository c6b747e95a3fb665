/* A statement's joint bounds on its tables' heights. */
#pragma once

#include "table.h"

/* Adds those of the list `bounds`, which may be absent. With a NULL `statement` it only checks their form. */
cubesum_status height_bounds_read(cubesum_statement *statement, const file_table *tables, size_t table_count,
                                  const json_node *bounds, cubesum_error *error);
