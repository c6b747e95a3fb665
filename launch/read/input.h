/* A file's bytes. A table is copied out piece by piece, so however large it is, none of it stays resident. */
#pragma once

#include "launch/base/errors.h"
#include "launch/base/memory.h"

#include <sys/stat.h>

/* Zeroed, it is closed. */
typedef struct input_file {
    char *path;
    char *bytes; /* all of them, or NULL if they are read when they are needed */
    size_t size;
    bool keeps_descriptor;
    int descriptor;
    struct stat identity; /* when it was opened */
    uint64_t serial;      /* no other opening has the same */
} input_file;

/* `path` is relative to the folder of `beside`, if that is not NULL. The caller frees the result. */
char *input_path_beside(const char *beside, const char *path);

/* Opens that path. Close the file even if this fails. A
 * pipe can be read only once, so it is held in `bytes`. */
cubesum_status input_open(input_file *file, const char *beside, const char *path, cubesum_error *error);

/* The same, but a pipe is read only until it has shown that it has more than `most_bytes`. */
cubesum_status input_open_up_to(input_file *file, const char *path, size_t most_bytes, cubesum_error *error);
void input_close(input_file *file);

/* The bytes lie within the file's size. Several threads may read at once. */
cubesum_status input_read(const input_file *file, void *buffer, size_t offset, size_t count,
                          cubesum_error *error);

/* One of the places at which a reader moves forward through a file, such as a column that is stored whole.
 * `count` is the same in all reads of the file. */
typedef struct read_lane {
    size_t index, count;
} read_lane;

#define ONLY_LANE ((read_lane){0, 1})

/* As input_read. Short reads with short gaps between them, as ranks make in `high` order, share one system
 * call. */
cubesum_status input_read_ahead(const input_file *file, read_lane which, void *buffer, size_t offset,
                                size_t count, cubesum_error *error);

#define FILE_CHANGED(file, error) BAD_INPUT(error, "%s: the file changed while it was read", (file)->path)

/* FILE_CHANGED if it has been written to since it was opened. */
cubesum_status input_check_unchanged(const input_file *file, cubesum_error *error);

static inline bool input_is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A hash that any write changes. It is the same on all hosts that see this very file, whose device numbers
 * may differ. What is held in memory is known by its bytes. */
uint64_t input_identity(const input_file *file);

/* Whether `path` names this same file. */
bool input_is_at(const input_file *file, const char *path);

/* The bytes that a UTF-8 byte order mark takes at the start of a text: 3 or 0. */
size_t input_bom_bytes(const char *text, size_t size);

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
