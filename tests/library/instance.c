/* One constraint system serves any heights and publics, with nothing parsed or compiled again. */
#include "engine/statement/statement.h"
#include "tests/support/support.h"
#include "tests/support/weighted.h"

static cubesum_statement *statement_of(uint64_t height, cubesum_value weight) {
    cubesum_statement *statement;
    EXPECT_OK(weighted_statement(&statement, height, weight, &test_error));
    return statement;
}

static void another_instance_has_the_proof_of_a_new_statement(void **state) {
    (void)state;
    cubesum_context *context = cpu_context();
    cubesum_statement *first = statement_of(5, (cubesum_value){{1}});
    for (unsigned i = 0; i < 6; i++) {
        arena memory = {0};
        instance_table table = {.height = 1 + random_below((uint64_t)4 << 2 * i)};
        cubesum_value weight = {{random_below(1000)}};
        cubesum_statement reused = *first, *fresh = statement_of(table.height, weight);
        reused.instance = (instance){&first->system, &table, &weight, .sums = first->instance.sums};
        EXPECT_OK(derive_instance(&reused.instance, &memory, &test_error));
        EXPECT_OK(digest_layouts(&reused.instance, &test_error));
        cubesum_proof *expected, *found;
        EXPECT_OK(cubesum_prove(context, &expected, fresh, &weighted_data, &test_error));
        EXPECT_OK(cubesum_prove(context, &found, &reused, &weighted_data, &test_error));
        assert_int_equal(found->byte_count, expected->byte_count);
        assert_memory_equal(found->bytes, expected->bytes, found->byte_count);
        cubesum_proof_destroy(expected);
        cubesum_proof_destroy(found);
        cubesum_statement_destroy(fresh);
        arena_free(&memory);
    }
    cubesum_statement_destroy(first);
    cubesum_context_destroy(context);
}

static void each_instance_is_held_to_the_bounds_on_counts(void **state) {
    (void)state;
    cubesum_statement *first = statement_of(5, (cubesum_value){{1}});
    arena memory = {0};
    instance_table table = {.height = 1 << 20};
    cubesum_value weight = {{1 << 10}};
    instance other = {&first->system, &table, &weight, .sums = first->instance.sums};
    EXPECT_ERROR(derive_instance(&other, &memory, &test_error), CUBESUM_INVALID, "could wrap");
    weight = (cubesum_value){{1, 1}};
    EXPECT_ERROR(derive_instance(&other, &memory, &test_error), CUBESUM_INVALID, "no integer");
    arena_free(&memory);
    cubesum_statement_destroy(first);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_instance_has_the_proof_of_a_new_statement),
        cmocka_unit_test(each_instance_is_held_to_the_bounds_on_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
