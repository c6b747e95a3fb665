#include "program.h"

#include <stdlib.h>

void cubesum_program_destroy(cubesum_program *program) {
    if (program)
        arena_free(&program->memory);
    free(program);
}

const cubesum_program_info *cubesum_program_describe(const cubesum_program *program) {
    return &program->info;
}

void program_constants(const cubesum_program *program, element *constants, const cubesum_value *publics) {
    element *made = constants + program->info.output_count;
    for (size_t i = 0; i < program->recipe_count; i++) {
        const recipe *next = &program->recipes[i];
        if (next->op == OP_LITERAL)
            *made++ = literal_element(next->a, next->b);
        else if (next->op == OP_CONSTANT)
            *made++ = program->field->from_value(&publics[next->a]);
        else
            *made++ = field_apply(program->field, next->op, constants[next->a], constants[next->b]);
    }
}

void program_claim_constants(const cubesum_program *program, element *constants, const claim_inputs *inputs) {
    size_t outputs = program->info.output_count;
    for (size_t i = 0; i < outputs; i++)
        constants[i] = inputs->weights ? inputs->weights[i] : program->field->one;
    if (inputs->planned)
        memcpy(constants + outputs, inputs->planned + outputs, program->recipe_count * sizeof(element));
    else
        program_constants(program, constants, inputs->publics);
}

element program_step(const cubesum_program *program, instruction step, const element *slots,
                     const element *constants, const program_inputs *inputs) {
    if (is_arithmetic(step.op))
        return field_apply(program->field, step.op, slots[step.a], slots[step.b]);
    if (step.op == OP_LITERAL)
        return literal_element(step.a, step.b);
    if (step.op == OP_CONSTANT)
        return constants[step.a];
    if (!inputs)
        return element_zero();
    if (step.op == OP_SELECTOR)
        return reads_pattern(step) ? inputs->patterns[step.a - SELECTOR_COUNT].at : inputs->selectors[step.a];
    return inputs->columns[step.op == OP_NEXT ? inputs->next_places[step.a] : step.a];
}

element program_evaluate(const cubesum_program *program, element *slots, const element *constants,
                         const program_inputs *inputs) {
    const field_ops *field = program->field;
    element total = element_zero();
    for (uint32_t at = 0; at < program->code.length; at++) {
        instruction step = program->code.instructions[at];
        if (step.op == OP_OUTPUT)
            total = field->add(total, field->mul(slots[step.a], constants[step.b]));
        else
            slots[step.slot] = program_step(program, step, slots, constants, inputs);
    }
    return total;
}

element program_claim_at_zero(const cubesum_program *program, element *slots, const element *constants,
                              const claim_inputs *inputs) {
    return inputs->planned ? program->field->dot(inputs->planned, constants, program->info.output_count)
                           : program_evaluate(program, slots, constants, NULL);
}

void program_outputs(const cubesum_program *program, element *outputs, element *slots,
                     const element *constants, const program_inputs *inputs) {
    for (uint32_t at = 0; at < program->code.length; at++) {
        instruction step = program->code.instructions[at];
        if (step.op == OP_OUTPUT)
            outputs[step.b] = slots[step.a];
        else
            slots[step.slot] = program_step(program, step, slots, constants, inputs);
    }
}

element *program_run(const cubesum_program *program, arena *memory, const cubesum_value *publics,
                     const program_inputs *inputs) {
    size_t count = program_constant_count(program);
    element *constants = ARENA_ARRAY(memory, element, count + program->code.slots);
    if (!constants)
        return NULL;
    program_constants(program, constants, publics);
    /* They take the place of the weights, which no instruction reads. */
    program_outputs(program, constants, constants + count, constants, inputs);
    return constants;
}

void program_mark_next(uint32_t *next_places, const cubesum_program *program) {
    for (size_t i = 0; i < program->column_uses; i++)
        next_places[program->columns[i].index] |= program->columns[i].is_next;
}

void program_mark_all_next(uint32_t *next_places, uint32_t column_count) {
    for (uint32_t i = 0; i < column_count; i++)
        next_places[i] = 1;
}

uint32_t program_place_next(uint32_t *next_places, uint32_t column_count) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < column_count; i++)
        if (next_places[i])
            next_places[i] = column_count + count++;
    return count;
}
