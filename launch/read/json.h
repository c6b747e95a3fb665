/* Reading parsed JSON, with places in the errors. */
#pragma once

#include "json_text.h"
#include "launch/base/choices.h"

/* A value, or NULL if it is absent, and where it stands. It lives on the stack. */
typedef struct json_node {
    json_t *value;
    place at;
} json_node;

#define JSON_ROOT(root, path) (&(const json_node){root, {NULL, path, 0}})
#define MEMBER(parent, key)                                                                                  \
    (&(const json_node){json_object_get((parent)->value, key), {&(parent)->at, key, 0}})
#define ITEM(parent, index)                                                                                  \
    (&(const json_node){json_array_get((parent)->value, index), {&(parent)->at, NULL, index}})

/* Of an object, in the file's order. Anything else has none. */
#define FOR_EACH_KEY(key, node)                                                                              \
    for (const char *(key) = json_object_iter_key(json_object_iter((node)->value)); (key);                   \
         (key) = json_object_iter_key(json_object_iter_next((node)->value, json_object_key_to_iter(key))))

/* 0 unless it is an array. */
static inline size_t json_length(const json_node *node) { return json_array_size(node->value); }

cubesum_status json_expect(const json_node *node, json_type type, cubesum_error *error);

/* The same, but the value may be absent. */
cubesum_status json_allow(const json_node *node, json_type type, cubesum_error *error);

/* True or false; and for the second, also absent. */
cubesum_status json_expect_flag(const json_node *node, cubesum_error *error);
cubesum_status json_allow_flag(const json_node *node, cubesum_error *error);

/* An object with no other keys than these CHOICES. */
cubesum_status json_expect_keys(const json_node *node, const char *const *known, cubesum_error *error);

/* The index of a string among the CHOICES; 0 if it is absent. */
cubesum_status json_read_choice(unsigned *index, const json_node *node, const char *const *choices,
                                cubesum_error *error);

/* An integer or a string of one, from 0 to 2^64 - 1. */
cubesum_status json_read_count(uint64_t *count, const json_node *node, cubesum_error *error);
cubesum_status json_read_up_to(uint32_t *number, const json_node *node, uint32_t most, cubesum_error *error);

cubesum_status json_read_base(const cubesum_field_info *field, uint64_t *base, const json_node *node,
                              cubesum_error *error);

/* One base element; or, unless `type` is base, an array of all coefficients. */
cubesum_status json_read_value(const cubesum_field_info *field, cubesum_value *value, cubesum_type type,
                               const json_node *node, cubesum_error *error);

/* The first `count` items of an array that has them. */
cubesum_status json_read_values(const cubesum_field_info *field, cubesum_value *values, size_t count,
                                const json_node *array, cubesum_error *error);
