/* The field headers against big integers, on boundary values crossed with each other. */
#include "tests/support/field_probe.h"
#include "tests/support/naive.h"

#include <stdlib.h>

enum { EDGES = 14, VALUES = 4 * EDGES };

static void list_values(cubesum_field field, cubesum_value *values) {
    const cubesum_field_info *info = cubesum_field_describe(field);
    uint64_t p = info->modulus, two_32 = (uint64_t)1 << 32;
    /* In Montgomery form, the largest word is p - 1 divided by 2^32. */
    uint64_t over_two_32 = naive_pow(field, naive_integer(two_32 % p), p - 2).coefficients[0];
    uint64_t edges[EDGES] = {
        0,      1,          2,          p - 1,          p - 2,       p / 2,           p / 2 + 1,
        two_32, two_32 - 1, two_32 + 1, p - two_32 % p, over_two_32, p - over_two_32, two_32 << 31};
    for (unsigned i = 0; i < VALUES; i++) {
        values[i] = i / EDGES == 3 ? random_value(field, CUBESUM_EXT) : naive_integer(edges[i % EDGES] % p);
        for (unsigned k = 1; k < info->degree && (i / EDGES == 1 || i / EDGES == 2); k++)
            values[i].coefficients[k] = edges[i / EDGES == 1 ? i % EDGES : random_below(EDGES)] % p;
    }
}

static void check_probe(cubesum_field field, const probe *done, cubesum_value a, cubesum_value b) {
    cubesum_value b0 = naive_integer(b.coefficients[0]), zero = {{0}};
    cubesum_value both = naive_mul(field, a, naive_add(field, b, b0));
    const cubesum_value expected[PROBE_COUNT] = {
        [PROBE_ADD] = naive_add(field, a, b),
        [PROBE_SUB] = naive_sub(field, a, b),
        [PROBE_MUL] = naive_mul(field, a, b),
        [PROBE_SCALE] = naive_mul(field, a, b0),
        [PROBE_FROBENIUS] = naive_pow(field, a, cubesum_field_describe(field)->modulus),
        [PROBE_LINE] = naive_line(field, a, b, a),
        [PROBE_DELAYED_PRODUCTS] = naive_mul(field, both, naive_integer(PROBE_REPEATS)),
    };
    for (unsigned operation = 0; operation < PROBE_COUNT; operation++) {
        cubesum_value found = probe_result(field, done, operation), wanted = expected[operation];
        if (operation == PROBE_INVERSE && memcmp(&a, &zero, sizeof a) != 0) {
            found = naive_mul(field, found, a);
            wanted = naive_integer(1);
        }
        assert_value_equal(found, wanted);
    }
}

static void boundary_values_match_big_integers(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        cubesum_value values[VALUES];
        size_t count = (size_t)VALUES * VALUES;
        probe *probes = zeroed(count, sizeof *probes);
        list_values(field, values);
        for (size_t i = 0; i < count; i++)
            probes[i] = probe_of(field, values[i / VALUES], values[i % VALUES]);
        run_probes(field, probes, count);
        for (size_t i = 0; i < count; i++)
            check_probe(field, &probes[i], values[i / VALUES], values[i % VALUES]);
        free(probes);
    }
}

/* These may be other code than the headers', as they can use the processor's vectors. */
static void the_hosts_products_match_big_integers(void **state) {
    (void)state;
    static const field_ops *const fields[] = BY_FIELD(field_ops);
    FOR_EACH_FIELD(field) {
        const field_ops *ops = fields[field];
        cubesum_value values[VALUES];
        element all[VALUES], repeated[VALUES];
        list_values(field, values);
        for (unsigned i = 0; i < VALUES; i++)
            all[i] = ops->from_value(&values[i]);
        for (unsigned i = 0; i < VALUES; i++) {
            cubesum_value sum = {{0}};
            for (unsigned k = 0; k < VALUES; k++) {
                cubesum_value product = naive_mul(field, values[i], values[k]);
                repeated[k] = all[i];
                sum = naive_add(field, sum, product);
                assert_value_equal(ops->to_value(ops->mul(all[i], all[k])), product);
                assert_value_equal(ops->to_value(ops->dot(repeated, all, k + 1)), sum);
                element scaled;
                ops->scale(&scaled, &all[k], repeated[0], 1);
                assert_true(element_equal(scaled, ops->mul(all[k], repeated[0])));
            }
        }
    }
}

static void public_arithmetic_checks_its_inputs(void **state) {
    (void)state;
    FOR_EACH_FIELD(field) {
        const cubesum_field_info *info = cubesum_field_describe(field);
        cubesum_value a = random_value(field, CUBESUM_EXT), b = naive_integer(info->modulus - 1), out;
        cubesum_value one = naive_integer(1), zero = {{0}}, too_long = {{0}};
        EXPECT_OK(cubesum_value_add(field, &out, &b, &one, &test_error));
        assert_value_equal(out, zero);
        EXPECT_OK(cubesum_value_sub(field, &out, &a, &b, &test_error));
        assert_value_equal(out, naive_add(field, a, one));
        EXPECT_OK(cubesum_value_invert(field, &out, &a, &test_error));
        EXPECT_OK(cubesum_value_mul(field, &out, &out, &a, &test_error));
        assert_value_equal(out, one);
        EXPECT_ERROR(cubesum_value_invert(field, &out, &zero, &test_error), CUBESUM_INVALID,
                     "zero has no inverse");
        b.coefficients[0]++;
        EXPECT_ERROR(cubesum_value_add(field, &out, &a, &b, &test_error), CUBESUM_INVALID, "out of range");
        too_long.coefficients[info->degree] = 1;
        EXPECT_ERROR(cubesum_value_mul(field, &out, &too_long, &a, &test_error), CUBESUM_INVALID,
                     "out of range");
    }
    assert_null(cubesum_field_describe(0));
}

int main(int argument_count, char **arguments) {
    test_start(argument_count, arguments);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boundary_values_match_big_integers),
        cmocka_unit_test(the_hosts_products_match_big_integers),
        cmocka_unit_test(public_arithmetic_checks_its_inputs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
