/* A statement file, read into the library's statement and data. */
#pragma once

#include "publics.h"
#include "source.h"
#include "table.h"

enum { STATEMENT_VERSION = 1 };

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct statement_file {
    const char *path;
    input_file file;
    json_t *root;
    /* If not 0, the statement gives every table this height. All bounds on the heights and each `equals`
     * are then dropped, and each `eq` point is cut or repeated to fit. */
    uint64_t forced_height;
    bool is_for_verifier; /* no witness source is then opened, and `data` has the fixed ones alone */
    /* NULL, or for a plan an object of tables' heights. The witness sources of those are not opened. */
    json_t *told_heights;

    const cubesum_field_info *field;
    cubesum_statement *statement;
    public_values publics;
    file_table *tables;
    size_t table_count, constraint_count, lookup_count;
    data_source *readers;
    size_t reader_count;
    bool has_witness;
    cubesum_source *sources;
    cubesum_data data;
} statement_file;

/* Fills in `path` and `root`, which the caller may then change, or may make itself instead. */
cubesum_status statement_file_parse(statement_file *self, const char *path, cubesum_error *error);
cubesum_status statement_file_build(statement_file *self, cubesum_error *error);

/* Both steps. */
cubesum_status statement_file_read(statement_file *self, const char *path, cubesum_error *error);

/* For a caller that opens so many sources itself, in place of building. */
void statement_file_make_room(statement_file *self, size_t sources);

/* Closes the tables' files early, once no more rows are needed. */
void statement_file_close_tables(statement_file *self);
void statement_file_close(statement_file *self);

/* Whether `path` is the statement or one of its open files. */
bool statement_file_uses(const statement_file *self, const char *path);
