/* A verifying key in memory, and its stored form; see "The key" in docs/protocol.md. */
#pragma once

#include "committed.h"
#include "cubesum/key.h"
#include "statement.h"

#define KEY_MAGIC "CUBEKEY"

enum { KEY_VERSION = 1 };

enum { KEY_COLUMN_IS_EXT = 1, KEY_COLUMN_IS_WITNESS = 2 };

enum { KEY_HAS_MAX_COUNT = 1, KEY_HAS_FREE_COUNT = 2 };

/* `view` comes first, so that the calls can find the rest from it. */
typedef struct owned_key {
    cubesum_key view;
    arena memory;
    cubesum_statement *statement; /* without an instance; its publics are in the key's order */
    fixed_summary fixed;
} owned_key;

/* A key's bytes while they are being written. It starts zeroed but for its memory. */
typedef struct key_writer {
    arena *memory;
    uint8_t *bytes;
    size_t count, capacity;
} key_writer;

/* The part that needs no row. */
cubesum_status key_write_system(key_writer *self, const instance *claimed, cubesum_error *error);

/* The whole key, from that part. This also gives its digest. */
cubesum_status key_write_whole(key_writer *self, keyed_instance *keyed, const key_writer *system_part,
                               cubesum_error *error);

/* Fills in the statement, the fixed part, and the view's version and settings. */
cubesum_status key_read(owned_key *key, const uint8_t *bytes, size_t count, cubesum_error *error);

static inline cubesum_status key_digest(digest *found, const void *bytes, size_t count,
                                        cubesum_error *error) {
    sha256 hasher = sha256_open();
    sha256_add(&hasher, bytes, count);
    *found = sha256_finish(&hasher);
    return close_hasher(&hasher, error);
}
