/* What the GPU's interpreter is given, run here by the rules of operations.h. No GPU is needed. */
#include "kernels/cuda/air/operations.h"
#include "engine/air/program.h"
#include "tests/support/support.h"

#include <stdlib.h>

enum { COLUMNS = 100, MOST_NODES = 3000, CASES = 150 };

typedef struct model {
    const cubesum_program *program;
    element columns[2 * COLUMNS], selectors[SELECTOR_COUNT], *constants;
    uint32_t next_places[COLUMNS];
    element accumulator, slots[SHARED_SLOTS], *scratch, *outputs;
    uint32_t shared_slots, asked;
    size_t spills;
} model;

static element *slot(model *self, uint32_t index) {
    assert_true(index < self->shared_slots);
    return &self->slots[index];
}

/* The scratch is sized by the bytecode's slots. */
static element *spilled(model *self, uint32_t index) {
    assert_true(SHARED_SLOTS + index < self->program->code.slots);
    return &self->scratch[index];
}

static element take_column(model *self, operation step) {
    assert_int_not_equal(self->asked, NO_READ);
    uint32_t read = self->asked & ~(uint32_t)READS_NEXT_ROW;
    element value = self->columns[self->asked & READS_NEXT_ROW ? self->next_places[read] : read];
    self->asked = operand_index(step);
    if (operand_detail(step) != NO_SLOT)
        *slot(self, operand_detail(step)) = value;
    return value;
}

static element from_elsewhere(model *self, operation step) {
    uint32_t index = operand_index(step);
    return operand_detail(step) == IN_CONSTANTS   ? self->constants[index]
           : operand_detail(step) == IN_SELECTORS ? self->selectors[index]
                                                  : *spilled(self, index);
}

static element operand_of(model *self, operation step) {
    element literal = literal_element(step.words[0], step.words[1]);
    element operand = step.control & FROM_SLOT        ? *slot(self, step.operand)
                      : step.control & FROM_COLUMN    ? take_column(self, step)
                      : step.control & FROM_LITERAL   ? literal
                      : step.control & FROM_ELSEWHERE ? from_elsewhere(self, step)
                                                      : self->accumulator;
    return step.control & IS_SCALED ? self->program->field->mul(operand, literal) : operand;
}

static void run_operation(model *self, operation step) {
    const field_ops *field = self->program->field;
    if (step.control & SAVES)
        *slot(self, saved_to(step)) = self->accumulator;
    element operand = operand_of(self, step);
    element left = step.control & LOADS_LEFT ? *slot(self, left_slot(step)) : self->accumulator;
    uint32_t action = step.control & ACTION_FLAGS;
    self->spills += action == DO_SPILL;
    if (action == DO_OUTPUT)
        self->outputs[step.words[0]] = operand;
    else if (action == DO_SPILL)
        *spilled(self, operand_index(step)) = left;
    else
        self->accumulator = action == DO_LOAD  ? operand
                            : action == DO_ADD ? field->add(left, operand)
                            : action == DO_MUL ? field->mul(left, operand)
                            : action == DO_SUB ? field->sub(left, operand)
                                               : field->sub(operand, left);
}

static void draw_elements(const field_ops *field, element *drawn, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cubesum_value value;
        draw_generic_values(field->id, &value, 1);
        drawn[i] = field->from_value(&value);
    }
}

typedef struct tally {
    size_t operations, spills;
} tally;

/* The operations give the bytecode's outputs. Destroys the program. */
static tally check(cubesum_program *program) {
    const bytecode *code = &program->code;
    size_t outputs = program->info.output_count;
    translation made;
    shaped_piece *ordered = shapes_order_pieces(code);
    assert_non_null(ordered);
    assert_true(operations_translate(&made, code, ordered));
    assert_true(made.shared_slots <= min_u32(code->slots, SHARED_SLOTS));
    model self = {program, .constants = zeroed(program_constant_count(program), sizeof(element)),
                  .scratch = zeroed(code->slots, sizeof(element)),
                  .outputs = zeroed(2 * outputs, sizeof(element)), .shared_slots = made.shared_slots};
    draw_elements(program->field, self.columns, COUNT_OF(self.columns));
    draw_elements(program->field, self.selectors, SELECTOR_COUNT);
    draw_elements(program->field, self.constants, program_constant_count(program));
    for (uint32_t i = 0; i < COLUMNS; i++)
        self.next_places[i] = COLUMNS + i;
    for (const operation_piece *piece = made.pieces; piece < made.pieces + code->piece_count; piece++) {
        self.asked = piece->first_read;
        for (uint32_t at = piece->first; at < piece->end; at++)
            run_operation(&self, made.operations[at]);
        assert_int_equal(self.asked, NO_READ);
    }
    program_outputs(program, self.outputs + outputs, self.scratch, self.constants,
                    &(program_inputs){self.columns, self.selectors, .next_places = self.next_places});
    assert_memory_equal(self.outputs, self.outputs + outputs, outputs * sizeof(element));
    tally seen = {made.pieces[code->piece_count - 1].end, self.spills};
    free(self.constants);
    free(self.scratch);
    free(self.outputs);
    free(made.operations);
    free(ordered);
    cubesum_program_destroy(program);
    return seen;
}

typedef struct drawn {
    cubesum_expr expr;
    unsigned degree;
} drawn;

/* Of two earlier nodes, which lie at most `reach` back. */
static drawn random_node(cubesum_builder *builder, cubesum_field field, const drawn *end, size_t reach) {
    drawn a = *(end - 1 - random_below(reach)), b = *(end - 1 - random_below(reach));
    if (random_below(3) == 0)
        b = (drawn){cubesum_expr_constant(builder, random_base(field)), 0};
    uint64_t kind = random_below(4);
    if (kind < 2 && a.degree + b.degree <= CUBESUM_MAX_DEGREE)
        return (drawn){cubesum_expr_mul(builder, a.expr, b.expr), a.degree + b.degree};
    return (drawn){kind == 2 ? cubesum_expr_add(builder, a.expr, b.expr)
                             : cubesum_expr_sub(builder, b.expr, a.expr),
                   (unsigned)max_u64(a.degree, b.degree)};
}

static cubesum_program *random_program(cubesum_field field, size_t nodes, size_t reach) {
    static drawn all[2 * COLUMNS + MOST_NODES];
    static cubesum_expr outputs[MOST_NODES];
    cubesum_builder *builder;
    size_t count = 0, output_count = 0;
    EXPECT_OK(cubesum_builder_create(&builder, field, &test_error));
    for (size_t i = 0; i < COLUMNS; i++) {
        cubesum_expr read = cubesum_expr_column(builder, NULL, i % 7 ? CUBESUM_BASE : CUBESUM_EXT);
        char name[16];
        snprintf(name, sizeof name, "p%zu", i);
        all[count++] = (drawn){read, 1};
        all[count++] = (drawn){i % 3        ? cubesum_expr_next(builder, read)
                               : i % 2 == 0 ? cubesum_expr_selector(builder, i / 6 % SELECTOR_COUNT)
                                            : cubesum_expr_public(builder, name),
                               1};
    }
    for (size_t i = 0; i < nodes; i++, count++) {
        all[count] = random_node(builder, field, all + count, min_u64(reach, count));
        if (i + 1 == nodes || random_below(8) == 0)
            outputs[output_count++] = all[count - random_below(min_u64(reach, count))].expr;
    }
    cubesum_program *program;
    EXPECT_OK(cubesum_program_compile(builder, &program, outputs, output_count, &test_error));
    cubesum_builder_destroy(builder);
    return program;
}

static void random_programs_give_their_outputs(void **state) {
    (void)state;
    size_t spills = 0;
    for (unsigned i = 0; i < CASES; i++)
        spills +=
            check(random_program(1 + i % 3, 1 + random_below(i % 2 ? MOST_NODES : 20), 1 << i % 10)).spills;
    assert_true(spills > 0);
}

static void loads_and_scalings_take_no_operation(void **state) {
    (void)state;

    static const struct {
        const char *text;
        size_t operations;
    } cases[] = {
        {"a", 1}, {"7", 2}, {"a + 256 * b - 65536 * c", 4}, {"a * (a - 1)", 4}, {"(a * b - c)^2", 5}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cubesum_builder *builder;
        cubesum_program *program;
        EXPECT_OK(cubesum_builder_create(&builder, CUBESUM_BABYBEAR, &test_error));
        for (char name[] = "a"; name[0] <= 'c'; name[0]++)
            cubesum_expr_column(builder, name, CUBESUM_BASE);
        cubesum_expr output = cubesum_expr_parse(builder, cases[i].text);
        EXPECT_OK(cubesum_program_compile(builder, &program, &output, 1, &test_error));
        cubesum_builder_destroy(builder);
        assert_int_equal(check(program).operations, cases[i].operations);
    }
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_give_their_outputs),
                                       cmocka_unit_test(loads_and_scalings_take_no_operation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
