/* A field picked at run time, for the host's few operations between passes. */
#pragma once

#include "cubesum/field.h"
#include "element.h"

typedef struct field_ops {
    cubesum_field id;
    cubesum_field_info info;
    element one;
    element (*add)(element a, element b);
    element (*sub)(element a, element b);
    element (*mul)(element a, element b);
    void (*scale)(element *products, const element *elements, element factor, size_t count);
    element (*dot)(const element *a, const element *b, size_t count);
    element (*interpolate)(element low, element high, element t);
    element (*inverse)(element a); /* zero gives zero */
    element (*from_integer)(uint64_t below_p);
    element (*from_canonical)(element words);
    element (*to_canonical)(element a);
    element (*from_value)(const cubesum_value *valid);
    cubesum_value (*to_value)(element a);
    void (*to_values)(cubesum_value *values, const element *elements, size_t count);
    element (*from_limb_sums)(const uint64_t *sums);
} field_ops;

/* The declarators of a per-field object. */
#define EACH_FIELD(name) name##_babybear, name##_koalabear, name##_goldilocks

extern const field_ops EACH_FIELD(field_ops);

/* The initialiser of an array of per-field objects that is indexed by cubesum_field. */
#define BY_FIELD(name)                                                                                       \
    { NULL, &name##_babybear, &name##_koalabear, &name##_goldilocks }

enum { FIELD_ID_LIMIT = CUBESUM_GOLDILOCKS + 1 };

static inline bool value_is_base(const cubesum_value *valid) {
    uint64_t higher = 0;
    for (unsigned k = 1; k < CUBESUM_MAX_COEFFICIENTS; k++)
        higher |= valid->coefficients[k];
    return higher == 0;
}

/* Bytes of one value in a column. */
static inline size_t field_value_bytes(const field_ops *field, bool is_ext) {
    return (size_t)field->info.word_bytes * (is_ext ? field->info.degree : 1);
}
