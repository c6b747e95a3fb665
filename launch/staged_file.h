/* Writing a file whole or not at all: beside its place first, then renamed into it. */
#pragma once

#include "errors.h"

#include <limits.h>

typedef struct staged_file {
    const char *name; /* as the user wrote it */
    char target[PATH_MAX], temporary[PATH_MAX + 32];
    bool is_special; /* a pipe or device, which cannot be replaced and is written directly */
} staged_file;

/* Finds the place and checks that it can be written, so that a mistake shows before the work. */
cubesum_status staged_file_plan(staged_file *file, const char *path, cubesum_error *error);
cubesum_status staged_file_write(staged_file *file, const void *bytes, size_t count, cubesum_error *error);

/* Renames the file into place if `status` is CUBESUM_OK, and else removes it. Returns the outcome. */
cubesum_status staged_file_finish(staged_file *file, cubesum_status status, cubesum_error *error);
