/* All files that a job of many proofs reads, so that it replaces none of them. */
#pragma once

#include "launch/job/options.h"

/* Starts zeroed but for `chosen`. Listing the files parses every statement, so it waits until there is a
 * need. */
typedef struct input_set {
    const options *chosen;
    json_t *files; /* an object with a key for each */
} input_set;

/* Bad input if `path` is one of them. */
cubesum_status input_set_spare(input_set *self, const char *path, cubesum_error *error);

static inline void input_set_close(input_set *self) { json_decref(self->files); }
