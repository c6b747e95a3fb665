/* Putting values, and a constraint that fails, into words. */
#pragma once

#include "program.h"

typedef struct value_text {
    char text[CUBESUM_MAX_COEFFICIENTS * 22 + 3];
} value_text;

/* As "[1, 2, 3, 4]", or with `may_be_base` as "1" where the other coefficients are zero. */
value_text describe_value(const field_ops *field, const cubesum_value *value, bool may_be_base);
value_text describe_element(const field_ops *field, element value); /* in the shorter way */

/* CUBESUM_REJECTED, with the output's value at these inputs, its text, and the inputs that it reads. */
cubesum_status explain_output(const cubesum_program *program, uint32_t output, const element *constants,
                              const program_inputs *inputs, cubesum_error *error);
