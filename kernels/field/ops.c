#include "ops.h"

#include "field.h"

static element from_integer(uint64_t below_p) { return ext_from_base(fp_from_canonical((fp)below_p)); }

static element from_value(const cubesum_value *valid) {
    ext canonical;
    for (int i = 0; i < EXT_DEGREE; i++)
        ext_set(&canonical, i, (fp)valid->coefficients[i]);
    return ext_from_canonical(canonical);
}

static cubesum_value to_value(element a) {
    cubesum_value value = {{0}};
    for (int i = 0; i < EXT_DEGREE; i++)
        value.coefficients[i] = fp_to_canonical(ext_get(a, i));
    return value;
}

static element from_limb_sums(const uint64_t sums[ELEMENT_LIMBS]) {
    ext total;
    for (int i = 0; i < EXT_DEGREE; i++, sums += ELEMENT_LIMBS / EXT_DEGREE)
        ext_set(&total, i, fp_from_limb_sums(sums));
    return total;
}

const field_ops PER_FIELD(field_ops) = {
    .id = FIELD_ID,
    .info = {FIELD_NAME, FP_MODULUS, EXT_DEGREE, sizeof(fp), FP_IS_MONTGOMERY},
    .one = {.FP_COEFFICIENTS = {FP_ONE}},
    .add = ext_add,
    .sub = ext_sub,
    .mul = ext_mul,
    .interpolate = ext_interpolate,
    .inverse = ext_inverse,
    .from_integer = from_integer,
    .from_value = from_value,
    .to_value = to_value,
    .from_limb_sums = from_limb_sums,
};
