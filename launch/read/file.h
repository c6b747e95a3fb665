/* A file's bytes. A regular file is mapped, so a rank reads only the pages that it touches. */
#pragma once

#include "launch/errors.h"

#include <sys/stat.h>

/* Zeroed, it is closed. */
typedef struct input_file {
    char *path;
    char *bytes;
    size_t size;
    bool is_mapped;
    struct stat identity;
} input_file;

/* `path` is relative to the folder of `beside`, if that is not NULL. Close the file even if this fails. */
cubesum_status input_open(input_file *file, const char *beside, const char *path, cubesum_error *error);
void input_close(input_file *file);

/* Whether `path` names this same file. */
bool input_is_at(const input_file *file, const char *path);

/* The bytes that a UTF-8 byte order mark takes at the start: 3 or 0. */
size_t input_bom_bytes(const input_file *file);
