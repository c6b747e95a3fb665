/* Expressions as sums of atoms: they keep their values, and only what is no such sum is computed. */
#include "engine/air/affine.h"
#include "engine/air/program.h"
#include "tests/support/support.h"

enum { COLUMNS = 40 };

static element value_of(cubesum_builder *builder, arena *memory, cubesum_expr expression,
                        const program_inputs *inputs, unsigned *degree) {
    cubesum_program *program;
    EXPECT_OK(cubesum_program_compile(builder, &program, &expression, 1, &test_error));
    element value = *program_run(program, memory, &(cubesum_value){{5, 6}}, inputs);
    *degree = (unsigned)max_u64(*degree, program->info.degree);
    cubesum_program_destroy(program);
    return value;
}

static void expect_form(cubesum_field id, const char *text, uint32_t term_count, uint32_t computed_count) {
    SCOPED(arena_free) arena memory = {0};
    cubesum_builder *builder;
    EXPECT_OK(cubesum_builder_create(&builder, id, &test_error));
    const field_ops *field = builder->field;
    element cells[2 * COLUMNS], selectors[SELECTOR_COUNT] = {field->from_integer(7)};
    uint32_t next_places[COLUMNS];
    for (uint32_t i = 0; i < COLUMNS; i++) {
        char name[8];
        snprintf(name, sizeof name, "c%u", i);
        cubesum_expr_column(builder, name, CUBESUM_BASE);
        cells[i] = field->from_integer(random_below(field->info.modulus));
        cells[next_places[i] = COLUMNS + i] = field->from_integer(random_below(field->info.modulus));
    }
    cubesum_expr_public(builder, "k");
    cubesum_expr whole = cubesum_expr_parse(builder, text);
    affine_forms forms;
    EXPECT_OK(affine_find(&forms, &memory, builder, &whole, 1, &test_error));
    assert_int_equal(forms.starts[1], term_count);

    program_inputs inputs = {cells, selectors, .next_places = next_places};
    unsigned degree = 0, atoms_degree = 0;
    element sum = element_zero();
    for (const affine_term *part = forms.terms; part < forms.terms + term_count; part++) {
        element atom = value_of(builder, &memory, forms.atoms[part->atom], &inputs, &atoms_degree);
        sum = field->add(sum, field->mul(affine_factor(*part), atom));
        computed_count -= affine_is_computed(&forms, builder, part->atom);
    }
    assert_true(element_equal(sum, value_of(builder, &memory, whole, &inputs, &degree)));
    assert_int_equal(atoms_degree, degree);
    assert_int_equal(computed_count, 0);
    cubesum_builder_destroy(builder);
}

static void sums_of_columns_are_read_in_place(void **state) {
    (void)state;
    FOR_EACH_FIELD(id) {
        expect_form(id, "7", 1, 0);
        expect_form(id, "-(c0 - 2^16 * c1') * 3 + (1 + 1) * (c0 + 5)", 3, 0);
        expect_form(id, "c2' * 0 + c3 - c3", 2, 0);
    }
}

static void other_parts_are_computed(void **state) {
    (void)state;
    FOR_EACH_FIELD(id) {
        expect_form(id, "2 * (c0 * c1) - c2^3 + c3", 3, 2);
        expect_form(id, "is_first - k + k * c0", 3, 3);
        expect_form(id, "0 * (c0 * c1 * c2) + c4^0", 2, 2);
    }
}

static void a_long_sum_is_cut(void **state) {
    (void)state;
    char text[8 * COLUMNS] = "c0";
    for (unsigned i = 1; i < COLUMNS; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), " + c%u", i);
    expect_form(CUBESUM_BABYBEAR, text, 8, 1);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_of_columns_are_read_in_place),
        cmocka_unit_test(other_parts_are_computed),
        cmocka_unit_test(a_long_sum_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
