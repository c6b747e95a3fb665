/* Writing a file whole or not at all. It has no name until it is complete, so even SIGKILL leaves nothing.
 * Where the file system cannot do that, it is written under a temporary name beside its place. */
#pragma once

#include "launch/base/errors.h"

#include <limits.h>

typedef struct staged_file {
    const char *name; /* as the user wrote it */
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    bool is_special; /* a pipe or device, which cannot be replaced and is written directly */
    bool is_unnamed; /* written, and kept alive by `descriptor` alone */
    int descriptor;
} staged_file;

/* Call it before anything is opened. Refuses a path that leads to a standard stream, or to a descriptor that
 * the process was not given. */
cubesum_status staged_file_check_descriptors(const char *path, cubesum_error *error);

/* Finds the place and checks that it can be written, so that a mistake shows before the work. */
cubesum_status staged_file_plan(staged_file *file, const char *path, cubesum_error *error);
cubesum_status staged_file_write(staged_file *file, const void *bytes, size_t count, cubesum_error *error);

/* The real path of a planned file's folder, for free(). NULL if it has none, as a pipe has not. */
char *staged_file_real_folder(const staged_file *file);

/* Puts the file in its place if `status` is CUBESUM_OK, and else removes it. Returns the outcome. */
cubesum_status staged_file_finish(staged_file *file, cubesum_status status, cubesum_error *error);
