/* Plonky3's roots of unity and transforms. */
#include "tests/support/known_answers.h"
#include "tests/support/sink.h"

#include <stdlib.h>

static void generators(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        json_t *answers = load_known_answers("field", field),
               *listed = json_object_get(answers, "two_adic_generators");
        assert_int_equal(json_array_size(listed), cubesum_field_describe(field)->two_adicity + 1);
        for (unsigned bits = 0; bits < json_array_size(listed); bits++)
            assert_int_equal(naive_generator(field, bits).coefficients[0],
                             number_of(json_array_get(listed, bits)));
        json_decref(answers);
    }
}

static void check(cubesum_context *context, cubesum_field field, const json_t *from, const json_t *to,
                  bool is_inverse) {
    size_t rows = json_array_size(from);
    char *words = zeroed(rows, stored_bytes(field, CUBESUM_BASE)), *at = words;
    cubesum_value *expected = zeroed(rows, sizeof *expected);
    for (size_t i = 0; i < rows; i++) {
        at = store_value(field, at, value_of(json_array_get(from, i)), CUBESUM_BASE, CUBESUM_CANONICAL);
        expected[i] = value_of(json_array_get(to, i));
    }
    cubesum_source source = {sizeof source, .columns = 1, .data = words};
    cubesum_ntt_config config = {sizeof config, field, (unsigned)__builtin_ctzll(rows), &source,
                                 .is_inverse = is_inverse};
    sink out = sink_open(random_sink_layout(field), field, CUBESUM_BASE, 1, rows);
    cubesum_status status = cubesum_ntt(context, &out.target, &config, &test_error);
    EXPECT_OK(sink_close(&out, status, expected, rows, all_rows(rows), &test_error));
    free(expected);
    free(words);
}

static void transforms(void **state) {
    (void)state;
    cubesum_context *context = test_context((cubesum_context_options){0});
    FOR_EACH_FIELD(field) {
        json_t *answers = load_known_answers("ntt", field), *cases = json_object_get(answers, "cases"), *one;
        assert_true(json_array_size(cases) > 0);
        FOR_EACH_ITEM(one, cases) {
            const json_t *input = json_object_get(one, "input"), *output = json_object_get(one, "output");
            check(context, field, input, output, false);
            check(context, field, output, input, true);
        }
        json_decref(answers);
    }
    cubesum_context_destroy(context);
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    require_known_answers();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generators),
        cmocka_unit_test(transforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
