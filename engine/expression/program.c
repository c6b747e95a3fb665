#include "program.h"

#include <stdlib.h>

void cubesum_program_destroy(cubesum_program *program) {
    if (program)
        arena_free(&program->memory);
    free(program);
}

unsigned cubesum_program_degree(const cubesum_program *program) { return program->code.degree; }

void program_constants(const cubesum_program *program, element *constants, const cubesum_value *publics,
                       const cubesum_value *weights) {
    const field_ops *field = program->field;
    for (size_t i = 0; i < program->constant_count; i++) {
        constant source = program->constants[i];
        if (source.kind == CONSTANT_LITERAL)
            constants[i] = field->from_integer(source.number);
        else if (source.kind == CONSTANT_PUBLIC)
            constants[i] = field->from_value(&publics[source.number]);
        else
            constants[i] = weights ? field->from_value(&weights[source.number]) : field->one;
    }
}

static element fetch(const element *const *by_kind, operand value) {
    const element *values = by_kind[operand_kind_of(value)];
    return values ? values[operand_index(value)] : element_zero();
}

element program_evaluate(const cubesum_program *program, element *slots, const element *constants,
                         const element *columns) {
    const field_ops *field = program->field;
    const element *by_kind[] = {
        [OPERAND_SLOT] = slots, [OPERAND_COLUMN] = columns, [OPERAND_CONSTANT] = constants};
    element (*const by_opcode[])(element, element) = {
        [OP_ADD] = field->add, [OP_SUB] = field->sub, [OP_MUL] = field->mul};
    for (uint32_t at = 0; at < program->code.length; at++) {
        const instruction *step = &program->code.instructions[at];
        slots[step->slot] = by_opcode[step->op](fetch(by_kind, step->a), fetch(by_kind, step->b));
    }
    return fetch(by_kind, program->code.result);
}
