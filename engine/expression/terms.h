/* A claim as a sum of terms, each of which the kernels sum by itself. */
#pragma once

#include "program.h"

enum { MAX_CLAIM_TERMS = 8 };

typedef struct term {
    bytecode code;
    element coefficient;
} term;

/* Multiplies a program out into products of columns, without its constant term. Which products there are does
 * not depend on the constants' values. False if they are too many or too long. */
bool program_expand(const cubesum_program *program, term terms[MAX_CLAIM_TERMS], size_t *count,
                    const element *constants, const cubesum_type *column_types);
