/* Field arithmetic straight from the definition, on 128-bit integers. It shares nothing with the library. */
#pragma once

#include "support.h"

cubesum_value naive_integer(uint64_t below_p);
bool is_base_value(cubesum_value value);
cubesum_value naive_add(cubesum_field field, cubesum_value a, cubesum_value b);
cubesum_value naive_sub(cubesum_field field, cubesum_value a, cubesum_value b);
cubesum_value naive_mul(cubesum_field field, cubesum_value a, cubesum_value b);
cubesum_value naive_pow(cubesum_field field, cubesum_value a, uint64_t exponent);

/* Of the subgroup of size 2^bits. */
cubesum_value naive_generator(cubesum_field field, unsigned bits);

/* low + t * (high - low) */
cubesum_value naive_line(cubesum_field field, cubesum_value low, cubesum_value high, cubesum_value t);
cubesum_value naive_polynomial_at(cubesum_field field, const cubesum_value *coefficients, size_t count,
                                  cubesum_value x);

/* Writes a value as a column holds it, and returns the address after it. */
char *store_value(cubesum_field field, char *at, cubesum_value value, cubesum_type type, cubesum_form form);
/* The value whose words are all `word` when stored in this form. */
cubesum_value value_of_words(cubesum_field field, uint64_t word, cubesum_type type, cubesum_form form);
cubesum_form internal_form(cubesum_field field);
size_t stored_bytes(cubesum_field field, cubesum_type type);
