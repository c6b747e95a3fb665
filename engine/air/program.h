/* A compiled expression, and its evaluation at one point on the host. */
#pragma once

#include "cubesum/expression.h"
#include "engine/base/arena.h"
#include "engine/math/patterns.h"

/* How a claim works out a value that is the same on all rows. With OP_CONSTANT, `a` is a public; otherwise
 * it is an instruction whose slots are the earlier constants. */
typedef struct recipe {
    opcode op;
    uint32_t a, b;
} recipe;

/* A column, next-row column or public that is named, even if it then cancels. */
typedef struct input_use {
    uint32_t index;
    cubesum_type type;
    bool is_next;
    const char *name; /* may be NULL */
} input_use;

typedef struct pattern_use {
    uint32_t index;
    pattern_spec spec;
} pattern_use;

struct cubesum_program {
    arena memory;
    const field_ops *field;
    cubesum_program_info info;
    bytecode code;
    recipe *recipes;
    input_use *columns, *publics;
    pattern_use *patterns;
    const char **texts;       /* of the outputs; NULL where one was not parsed */
    const char *const *names; /* of the outputs, which their statement lends. The list or any may be NULL */
    size_t recipe_count, column_uses, public_uses, pattern_uses;
    size_t product_count; /* as terms.h counts them */
    bool has_selectors;   /* or patterns */
};

/* cubesum_program_compile for the engine's own lists of outputs, which may be longer. */
cubesum_status compile_program(cubesum_builder *builder, cubesum_program **program,
                               const cubesum_expr *outputs, size_t output_count, cubesum_error *error);

/* A weight for each output, and then one for each recipe. */
static inline size_t program_constant_count(const cubesum_program *program) {
    return program->info.output_count + program->recipe_count;
}

/* Works out the constants after the weights. The publics are valid. */
void program_constants(const cubesum_program *program, element *constants, const cubesum_value *publics);

/* What makes a program a claim, all of it valid. */
typedef struct claim_inputs {
    const cubesum_value *publics;
    const element *weights; /* of the outputs; NULL for all ones */
    const element *eq;      /* NULL, or a coordinate for each index bit */
    const element *planned; /* NULL, or what program_run gives for these publics and no inputs */
    const element *skip_eq; /* NULL, or what weighs a skip's vertices in place of eq's coordinates for them */
} claim_inputs;

/* The weights, and the constants after them. */
void program_claim_constants(const cubesum_program *program, element *constants, const claim_inputs *inputs);

/* What a program reads. `columns` goes on with the next-row columns, at their `next_places`. */
typedef struct program_inputs {
    const element *columns, *selectors;
    const uint32_t *next_places;
    const row_pattern *patterns; /* of which it reads `at` */
} program_inputs;

/* The weighted sum of the outputs. `inputs` NULL stands for all zero. `slots` is space for code.slots. */
element program_evaluate(const cubesum_program *program, element *slots, const element *constants,
                         const program_inputs *inputs);

/* That sum for a claim where all inputs are zero. */
element program_claim_at_zero(const cubesum_program *program, element *slots, const element *constants,
                              const claim_inputs *inputs);

/* Each output by itself. */
void program_outputs(const cubesum_program *program, element *outputs, element *slots,
                     const element *constants, const program_inputs *inputs);

/* The same, with memory of its own and the constants worked out. NULL without memory. */
element *program_run(const cubesum_program *program, arena *memory, const cubesum_value *publics,
                     const program_inputs *inputs);

/* What an instruction other than OP_OUTPUT writes. */
element program_step(const cubesum_program *program, instruction step, const element *slots,
                     const element *constants, const program_inputs *inputs);

/* explain.c: CUBESUM_REJECTED, with the output's value at these inputs, its text, and the inputs that it
 * reads. */
cubesum_status explain_output(const cubesum_program *program, uint32_t output, const element *constants,
                              const program_inputs *inputs, cubesum_error *error);

/* A table's next-row columns follow its own, in their order. `next_places` starts zeroed and takes the marks
 * of all the table's programs. Placing turns those into places, and gives their count. */
void program_mark_next(uint32_t *next_places, const cubesum_program *program);
void program_mark_all_next(uint32_t *next_places, uint32_t column_count);
uint32_t program_place_next(uint32_t *next_places, uint32_t column_count);

/* One of OP_ADD, OP_SUB and OP_MUL. */
static inline element field_apply(const field_ops *field, opcode op, element a, element b) {
    return op == OP_ADD ? field->add(a, b) : op == OP_SUB ? field->sub(a, b) : field->mul(a, b);
}

/* From the `a` and `b` of an OP_LITERAL. */
static inline element literal_element(uint32_t low, uint32_t high) { return (element){.limbs = {low, high}}; }
