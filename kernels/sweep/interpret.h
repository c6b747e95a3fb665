/* The evaluator for any expression: it runs the bytecode at every point of the grid. */
#pragma once

#include "eq.h"
#include "fold.h"

/* A column's value at a point is the sum of its corners with these weights. */
typedef struct point_weights {
    fp corners[1 << MAX_INTERPRETED_ROUNDS];
} point_weights;

INLINE point_weights point_weights_of(unsigned point, unsigned degree, unsigned rounds) {
    point_weights weights = {{FP_ONE}};
    for (unsigned axis = 0; axis < rounds; axis++, point /= degree + 1) {
        fp t = fp_from_canonical(point % (degree + 1));
        for (unsigned corner = 0; corner < 1u << axis; corner++) {
            weights.corners[corner + (1u << axis)] = fp_mul(weights.corners[corner], t);
            weights.corners[corner] = fp_interpolate(weights.corners[corner], 0, t);
        }
    }
    return weights;
}

/* One thread's interpreter. Its interpreter_elements lie `step` apart. */
typedef struct interpreter {
    const sweep *sweep;
    const claim_pass *claim;
    const point_weights *weights;
    unsigned points;
    ext *memory;
    uint64_t step;
    fp *largest;
} interpreter;

INLINE ext *interpreter_sum(const interpreter *machine, unsigned point) {
    return machine->memory + point * machine->step;
}

INLINE ext *interpreter_slot(const interpreter *machine, uint32_t slot) {
    return interpreter_sum(machine, machine->points + slot);
}

INLINE void interpreter_start(const interpreter *machine) {
    for (unsigned point = 0; point < machine->points; point++)
        *interpreter_sum(machine, point) = element_zero();
}

INLINE ext interpreter_column(const interpreter *machine, uint32_t index, uint64_t group, unsigned point) {
    const sweep *s = machine->sweep;
    column source = column_at(&s->pass.columns, index);
    ext_sum sum = ext_sum_zero();
    for (unsigned corner = 0; corner < 1u << s->pass.look.bits; corner++) {
        fp weight = machine->weights[point].corners[corner];
        uint64_t row = grouping_row(&s->pass.look, group, corner);
        if (weight != 0 && row < s->pass.look.rows)
            ext_sum_add_scaled(&sum, fold_row(s, &source, row, machine->largest), EXT_DEGREE, weight);
    }
    return ext_sum_reduce(&sum);
}

INLINE ext interpreter_fetch(const interpreter *machine, operand value, uint64_t group, unsigned point) {
    switch (operand_kind_of(value)) {
    case OPERAND_SLOT:
        return *interpreter_slot(machine, operand_index(value));
    case OPERAND_COLUMN:
        return interpreter_column(machine, operand_index(value), group, point);
    default:
        return machine->claim->constants[operand_index(value)];
    }
}

INLINE ext interpreter_run(const interpreter *machine, uint64_t group, unsigned point) {
    const bytecode *code = &machine->claim->code;
    value_level base_up_to = sweep_is_unfolded(machine->sweep) ? BASE_UNTIL_FOLDED : BASE_ALWAYS;
    for (uint32_t at = 0; at < code->length; at++) {
        instruction step = code->instructions[at];
        ext a = interpreter_fetch(machine, step.a, group, point);
        ext b = step.b == step.a ? a : interpreter_fetch(machine, step.b, group, point);
        ext *result = interpreter_slot(machine, step.slot);
        if (step.op == OP_MUL)
            *result = ext_mul_typed(a, step.a_level <= base_up_to, b, step.b_level <= base_up_to);
        else
            *result = step.op == OP_ADD ? ext_add(a, b) : ext_sub(a, b);
    }
    return interpreter_fetch(machine, code->result, group, point);
}

/* Adds a group to the sums of all points. */
INLINE void interpreter_add_group(const interpreter *machine, uint64_t group) {
    const claim_pass *claim = machine->claim;
    ext eq = claim->eq_point ? eq_of_group(&machine->sweep->pass, claim, group) : element_zero();
    for (unsigned point = 0; point < machine->points; point++) {
        ext value = ext_sub(interpreter_run(machine, group, point), claim->at_zero);
        ext *sum = interpreter_sum(machine, point);
        *sum = ext_add(*sum, claim->eq_point ? ext_mul(value, eq) : value);
    }
}
