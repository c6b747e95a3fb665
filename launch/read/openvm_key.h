/* OpenVM's MultiStarkVerifyingKey as serde_json writes it, read into the library's key. */
#pragma once

#include "json.h"

/* Starts zeroed, and is closed whatever happened to it. */
typedef struct openvm_key_file {
    const char *path;
    input_file file;
    json_t *root;
    cubesum_openvm_config config;
    cubesum_openvm_air *airs;
    cubesum_openvm_key *key;
} openvm_key_file;

cubesum_status openvm_key_read(openvm_key_file *self, const char *path, cubesum_error *error);
void openvm_key_close(openvm_key_file *self);

/* An entry of per_air, for what the library's key leaves out. */
static inline json_t *openvm_key_air(const openvm_key_file *self, size_t id) {
    return json_array_get(json_object_get(json_object_get(self->root, "inner"), "per_air"), id);
}

/* NULL if the AIR has no preprocessed part. */
static inline json_t *openvm_key_preprocessed(const openvm_key_file *self, size_t id) {
    json_t *data = json_object_get(openvm_key_air(self, id), "preprocessed_data");
    return json_is_null(data) ? NULL : data;
}

static inline bool openvm_key_requires(const openvm_key_file *self, size_t id) {
    return json_is_true(json_object_get(openvm_key_air(self, id), "is_required"));
}
