#include "known_answers.h"

#include <stdlib.h>

void require_known_answers(void) {
    const char *folder = getenv("CUBESUM_TEST_DATA");
    if (folder && *folder)
        return;
    printf("CUBESUM_TEST_DATA names no folder of known answers\n");
    exit(EXIT_SKIPPED);
}

json_t *load_known_answers(const char *kind, cubesum_field field) {
    char path[4096];
    snprintf(path, sizeof path, "%s/plonky3/%s_%s.json", getenv("CUBESUM_TEST_DATA"), kind,
             cubesum_field_describe(field)->name);
    json_error_t problem;
    json_t *root = json_load_file(path, 0, &problem);
    if (!root)
        fail_msg("%s: %s", path, problem.text);
    return root;
}

uint64_t number_of(const json_t *number) {
    assert_true(json_is_string(number) || json_is_integer(number));
    return json_is_string(number) ? strtoull(json_string_value(number), NULL, 10)
                                  : (uint64_t)json_integer_value(number);
}

uint64_t number_at(const json_t *object, const char *key) { return number_of(json_object_get(object, key)); }

cubesum_value value_of(const json_t *value) {
    cubesum_value read = {{json_is_array(value) ? 0 : number_of(value)}};
    for (size_t k = 0; k < json_array_size(value); k++)
        read.coefficients[k] = number_of(json_array_get(value, k));
    return read;
}

cubesum_value value_at(const json_t *object, const char *key) {
    return value_of(json_object_get(object, key));
}

bool text_is(const json_t *object, const char *key, const char *text) {
    return strcmp(json_string_value(json_object_get(object, key)), text) == 0;
}
