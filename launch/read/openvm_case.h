/* The inputs of a proof of OpenVM's: a JSON file that names its traces, with their publics and sponge. */
#pragma once

#include "openvm_key.h"
#include "statement_file.h"

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct openvm_case {
    openvm_key_file key;
    statement_file *files; /* the caller's, which gets the case's text and sources, and no statement */
    cubesum_openvm_trace *traces;
    size_t trace_count;
    json_t *data; /* each AIR's sources, as in a statement; an absent one's have no rows */
} openvm_case;

cubesum_status openvm_case_read(openvm_case *self, statement_file *files, const char *key_path,
                                const char *path, cubesum_error *error);
cubesum_status openvm_case_read_sponge(const openvm_case *self, cubesum_sponge_state *sponge,
                                       cubesum_error *error);
void openvm_case_close(openvm_case *self);
