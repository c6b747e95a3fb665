/* Random expressions over columns c[0], c[1], ... and one public k, as text and with a naive meaning. */
#pragma once

#include "naive.h"

enum { MAX_TERMS = 64, MAX_FORMULA_TEXT = 2048 };

/* In postfix order. */
typedef struct formula {
    struct {
        char kind; /* 'c' column, 'k' public, 'n' number, '~' minus, or one of + - * ^ */
        uint64_t number;
    } terms[MAX_TERMS];

    unsigned count, degree;
    char text[MAX_FORMULA_TEXT];
} formula;

/* Of degree 6 at most. */
void formula_random(formula *made, cubesum_field field, unsigned columns);

/* c[first] * c[first + 1] * ..., wrapping around the columns. */
void formula_product(formula *made, unsigned factors, unsigned first, unsigned columns);

cubesum_value formula_value(const formula *self, cubesum_field field, const cubesum_value *columns,
                            cubesum_value public_value);
