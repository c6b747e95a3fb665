/* A file's bytes. A regular file is mapped, so a rank reads only the pages that it asks for. */
#pragma once

#include "launch/errors.h"

#include <sys/stat.h>

/* Zeroed, it is closed. */
typedef struct input_file {
    char *path;
    char *bytes;
    size_t size;
    bool is_mapped, keeps_descriptor;
    int descriptor;
    struct stat identity;
} input_file;

/* `path` is relative to the folder of `beside`, if that is not NULL. Close the file even if this fails. */
cubesum_status input_open(input_file *file, const char *beside, const char *path, cubesum_error *error);
void input_close(input_file *file);

/* Points `bytes` at `count` bytes from `offset` on: in the mapping, or in `buffer` if copying is cheaper. */
cubesum_status input_fetch(const input_file *file, const char **bytes, char *buffer, size_t offset,
                           size_t count, cubesum_error *error);

/* Runs `work`, and breaks it off with an error if it touches a page that the file has lost. So `work` must
 * not hold a lock, or memory that only it knows of. */
cubesum_status input_guard(const input_file *file, cubesum_status (*work)(void *, cubesum_error *),
                           void *argument, cubesum_error *error);

#define FILE_CHANGED(file, error) BAD_INPUT(error, "%s: the file changed while it was read", (file)->path)

/* Whether `path` names this same file. */
bool input_is_at(const input_file *file, const char *path);

/* The bytes that a UTF-8 byte order mark takes at the start: 3 or 0. */
size_t input_bom_bytes(const input_file *file);
