#include "ops.h"

#include "field.h"

#if FP_IS_MONTGOMERY && defined(__x86_64__)
#include "ops_avx2.h"
#define IF_AVX2(statement)                                                                                   \
    if (__builtin_cpu_supports("avx2")) {                                                                    \
        statement;                                                                                           \
    }
#else
#define IF_AVX2(statement)
#endif

static_assert(EXT_DEGREE <= CUBESUM_MAX_COEFFICIENTS, "a cubesum_value holds every coefficient");

static element from_integer(uint64_t below_p) { return ext_from_base(fp_from_canonical((fp)below_p)); }

static element from_value(const cubesum_value *valid) {
    ext canonical;
    for (int i = 0; i < EXT_DEGREE; i++)
        ext_set(&canonical, i, (fp)valid->coefficients[i]);
    return ext_from_canonical(canonical);
}

static void to_values(cubesum_value *values, const element *elements, size_t count) {
    IF_AVX2(to_values_avx2(values, elements, count); return )
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < CUBESUM_MAX_COEFFICIENTS; k++)
            values[i].coefficients[k] = k < EXT_DEGREE ? fp_to_canonical(ext_get(elements[i], k)) : 0;
}

static cubesum_value to_value(element a) {
    cubesum_value value;
    to_values(&value, &a, 1);
    return value;
}

/* Out of line, or the other way would save its registers too. */
__attribute__((noinline)) static element mul_portably(element a, element b) { return ext_mul(a, b); }

static element mul(element a, element b) {
    IF_AVX2(return mul_avx2(a, b))
    return mul_portably(a, b);
}

static void scale(element *products, const element *elements, element factor, size_t count) {
    IF_AVX2(scale_avx2(products, elements, factor, count); return )
    for (size_t i = 0; i < count; i++)
        products[i] = mul_portably(elements[i], factor);
}

static element interpolate(element low, element high, element t) {
    return ext_add(low, mul(ext_sub(high, low), t));
}

static element dot(const element *a, const element *b, size_t count) {
    IF_AVX2(return dot_avx2(a, b, count))
    ext_sum sum = ext_sum_zero();
    for (size_t i = 0; i < count; i++) {
        ext_factor factor = ext_prepare(b[i]);
        ext_sum_add_terms(&sum, a[i], EXT_DEGREE, &factor);
    }
    return ext_sum_reduce(&sum);
}

const field_ops PER_FIELD(field_ops) = {
    .id = FIELD_ID,
    .info = {FIELD_NAME, FP_MODULUS, EXT_DEGREE, sizeof(fp), FP_IS_MONTGOMERY, FP_TWO_ADICITY, FP_ROOT},
    .one = {.FP_COEFFICIENTS = {FP_ONE}},
    .add = ext_add,
    .sub = ext_sub,
    .mul = mul,
    .scale = scale,
    .dot = dot,
    .interpolate = interpolate,
    .inverse = ext_inverse,
    .from_integer = from_integer,
    .from_canonical = ext_from_canonical,
    .to_canonical = ext_to_canonical,
    .from_value = from_value,
    .to_value = to_value,
    .to_values = to_values,
    .from_limb_sums = ext_from_limb_sums,
};
