/* Plonky3's known answers, from the folder that CUBESUM_TEST_DATA names. */
#pragma once

#include "support.h"

#include <jansson.h>

/* Exits as skipped if there is no such folder. */
void require_known_answers(void);

/* plonky3/KIND_FIELD.json */
json_t *load_known_answers(const char *kind, cubesum_field field);

/* An integer, or a string of one. */
uint64_t number_of(const json_t *number);
uint64_t number_at(const json_t *object, const char *key);

/* A number, or an array of coefficients. */
cubesum_value value_of(const json_t *value);
cubesum_value value_at(const json_t *object, const char *key);

bool text_is(const json_t *object, const char *key, const char *text);

#define FOR_EACH_ITEM(item, array)                                                                           \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)
