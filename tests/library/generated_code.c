/* The CUDA source that is written for a program. No GPU is needed. */
#include "engine/air/program.h"
#include "kernels/cuda/air/source.h"
#include "tests/support/cubins.h"
#include "tests/support/support.h"

#include <elf.h>
#include <stdlib.h>

enum { NAMES = 3 };

/* Of a base column, an extension column and a public. */
static const char *const names[NAMES] = {"walrus", "narwhal", "beluga"};
static const char *const other_names[NAMES] = {"x[3]", "__global__", "v0"};

static cubesum_program *compile(cubesum_builder *builder, const cubesum_expr *outputs, size_t count) {
    cubesum_program *program;
    EXPECT_OK(cubesum_program_compile(builder, &program, outputs, count, &test_error));
    cubesum_builder_destroy(builder);
    return program;
}

static cubesum_program *with_every_opcode(cubesum_field field, const char *const name[NAMES]) {
    cubesum_builder *builder;
    char text[128];
    EXPECT_OK(cubesum_builder_create(&builder, field, &test_error));
    cubesum_expr_column(builder, name[0], CUBESUM_BASE);
    cubesum_expr_column(builder, name[1], CUBESUM_EXT);
    cubesum_expr_public(builder, name[2]);
    snprintf(text, sizeof text, "is_first * (%s' - 5) + %s - %s * row_index", name[0], name[1], name[2]);
    cubesum_expr output = cubesum_expr_parse(builder, text);
    cubesum_program *program = compile(builder, &output, 1);
    unsigned seen = 0;
    for (uint32_t at = 0; at < program->code.length; at++)
        seen |= 1u << program->code.instructions[at].op;
    assert_int_equal(seen, (2u << OP_OUTPUT) - 1);
    return program;
}

/* Of one module. Destroys the program. */
static program_text text_of(cubesum_program *program, column_access access) {
    program_text text;
    assert_true(can_compile(&program->code));
    assert_true(source_write(&text, program->field->id, &program->code, access));
    assert_int_equal(text.count, 1);
    cubesum_program_destroy(program);
    return text;
}

static void names_never_reach_the_text(void **state) {
    (void)state;
    for (column_access access = 0; access < ACCESS_NONE; access++) {
        program_text text = text_of(with_every_opcode(CUBESUM_BABYBEAR, names), access);
        program_text renamed = text_of(with_every_opcode(CUBESUM_BABYBEAR, other_names), access);
        for (int i = 0; i < NAMES; i++)
            assert_null(strstr(text.modules->text, names[i]));
        assert_string_equal(text.modules->text, renamed.modules->text);
        source_free(&text);
        source_free(&renamed);
    }
}

/* Each constraint is long enough to be a piece, and has columns and literals of its own. */
static void repeated_constraints_have_one_shape(void **state) {
    (void)state;

    enum { CONSTRAINTS = 20, TERMS = 100 };

    cubesum_builder *builder;
    cubesum_expr outputs[CONSTRAINTS];
    EXPECT_OK(cubesum_builder_create(&builder, CUBESUM_BABYBEAR, &test_error));
    for (unsigned i = 0; i < CONSTRAINTS; i++) {
        outputs[i] = cubesum_expr_constant(builder, 3 + i);
        for (int k = 0; k < TERMS; k++) {
            cubesum_expr read = cubesum_expr_column(builder, NULL, CUBESUM_BASE);
            outputs[i] = cubesum_expr_add(builder, outputs[i], cubesum_expr_pow(builder, read, 2));
        }
    }
    cubesum_program *program = compile(builder, outputs, CONSTRAINTS);
    assert_int_equal(program->code.piece_count, CONSTRAINTS);
    program_text text = text_of(program, ACCESS_FOLDED);
    const char *first = strstr(text.modules->text, "SHAPE(0,20,");
    assert_true(first && !strstr(first + 1, "SHAPE("));
    source_free(&text);
}

static void every_access_compiles(void **state) {
    (void)state;
    static const cubesum_field fields[] = {CUBESUM_BABYBEAR, CUBESUM_GOLDILOCKS};
    /* A folder that cannot exist, so that nothing is found or kept. */
    setenv("CUBESUM_CACHE_DIR", "/dev/null/cache", 1);
    compile_pool *pool = open_compile_pool(ARCHITECTURE, 0);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        for (column_access access = 0; access < ACCESS_NONE; access++) {
            program_text text = text_of(with_every_opcode(fields[i], names), access);
            build *job = start_text(pool, text.modules->text);
            EXPECT_OK(compile_pool_finish(pool, job, &test_error));
            assert_memory_equal(((const cubin *)compile_pool_loaded(job))->bytes, ELFMAG, SELFMAG);
            source_free(&text);
        }
    }
    compile_pool_destroy(pool);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_never_reach_the_text),
        cmocka_unit_test(repeated_constraints_have_one_shape),
        cmocka_unit_test(every_access_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
