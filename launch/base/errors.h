/* The program's errors are the library's, with a place in front. */
#pragma once

#include "cubesum/cubesum.h"
#include "printable.h"

#define BAD_INPUT(error, ...) CUBESUM_FAIL(error, CUBESUM_INVALID, __VA_ARGS__)

/* A path into a JSON file, such as "job.json: tables[0].sums[1].of". It lives on the stack. */
typedef struct place {
    const struct place *parent;
    const char *name; /* a key, or at the root the file; NULL for an index */
    size_t index;
} place;

#define AT_FILE(path) (&(const place){NULL, path, 0})
#define AT_KEY(parent, key) (&(const place){parent, key, 0})
#define AT_INDEX(parent, index) (&(const place){parent, NULL, index})

void error_put_place(const place *where, cubesum_error *error);

/* Gives `status`, having put the place before the message if it is a failure. */
static inline cubesum_status at_place(const place *where, cubesum_status status, cubesum_error *error) {
    if (status != CUBESUM_OK)
        error_put_place(where, error);
    return status;
}

#define BAD_AT(where, error, ...) at_place(where, BAD_INPUT(error, __VA_ARGS__), error)

/* Whether the message begins with this place. `path` may be NULL. */
bool error_names_file(const cubesum_error *error, const char *path);

/* One printable line on standard error. */
void error_print(const cubesum_error *error);
