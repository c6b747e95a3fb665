/* The publics' values, from a statement or from a file of their own. */
#pragma once

#include "cubesum/key.h"
#include "json.h"

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct public_values {
    json_t *texts; /* of the names, among which an array has one for each of its values */
    const char **names;
    cubesum_value *values;
    size_t count;
} public_values;

/* The `object` may be absent. */
cubesum_status publics_read(public_values *self, const cubesum_field_info *field, const json_node *object,
                            cubesum_error *error);

/* The file has all of the key's publics, and no others. `path` is NULL if there is no file. */
cubesum_status publics_read_file(public_values *self, const cubesum_key *key, const char *path,
                                 cubesum_error *error);
void publics_close(public_values *self);
