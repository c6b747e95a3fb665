/* A compiled expression, and its evaluation at one point on the host. */
#pragma once

#include "cubesum/expression.h"
#include "engine/arena.h"
#include "kernels/bytecode.h"
#include "kernels/field/ops.h"

/* What a constant operand stands for. A claim supplies the publics and weights. */
typedef struct constant {
    enum { CONSTANT_LITERAL, CONSTANT_PUBLIC, CONSTANT_WEIGHT } kind;

    uint64_t number; /* the literal, or the index of the public or output */
} constant;

typedef struct column_use {
    uint32_t index;
    cubesum_type type;
} column_use;

/* With several outputs the code gives their weighted sum. A single output is left unweighted. */
struct cubesum_program {
    arena memory;
    const field_ops *field;
    bytecode code;
    constant *constants;
    column_use *uses;
    size_t constant_count, use_count, public_count, output_count;
};

/* Fills in a claim's constants. The values are valid; `weights` may be NULL. */
void program_constants(const cubesum_program *program, element *constants, const cubesum_value *publics,
                       const cubesum_value *weights);

/* `columns` NULL stands for all zero. `slots` is room for code.slots elements. */
element program_evaluate(const cubesum_program *program, element *slots, const element *constants,
                         const element *columns);
