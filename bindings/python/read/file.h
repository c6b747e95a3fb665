/* A statement file, as the program's readers see it. This is private to the Python package. */
#pragma once

#include "cubesum/status.h"

typedef struct cubesum_file cubesum_file;

/* Checks the statement and opens its sources. The witness stays closed unless `wants_witness`, and also in a
 * verifier's copy, which leaves out some witness source's rows. Destroy `file` even if this fails. */
CUBESUM_API cubesum_status cubesum_file_open(cubesum_file **file, const char *path, bool wants_witness,
                                             cubesum_error *error);
CUBESUM_API void cubesum_file_destroy(cubesum_file *file);

/* JSON that the file owns: the "statement" as written; "has_witness_rows"; and the "names" and "rows" of each
 * of its "sources", table after table. */
CUBESUM_API const char *cubesum_file_describe(const cubesum_file *file);

/* Writes all rows of an open source that has a file or inline values, as words, one column after another. */
CUBESUM_API cubesum_status cubesum_file_read(const cubesum_file *file, size_t source, void *out,
                                             cubesum_error *error);
