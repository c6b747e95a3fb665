/* A source's `columns`: names, among which "c[2]" stands for c[0] and c[1]. */
#pragma once

#include "json.h"

/* A name that is cut to fit is still too long for the builder, which says so. */
enum { MAX_DECLARED_BYTES = 300 };

#define TOO_MANY_COLUMNS(error) BAD_INPUT(error, "a table has at most %d columns", CUBESUM_MAX_COLUMNS)

/* Appends the names to an array of strings. */
cubesum_status read_declarations(json_t *names, const json_t *declarations, const place *where,
                                 cubesum_error *error);

/* A few bytes can declare a million columns, so those of all tables are counted before any is made. */
cubesum_status check_column_counts(const json_t *tables, const place *where, cubesum_error *error);
