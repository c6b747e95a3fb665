/* The arithmetic of generated code. A value is an fp where it is known to lie in the base field, and else a
 * wide.
 *
 * NVRTC's time grows with the square of the loops in a function, also of those that it unrolls. So what is
 * inlined here has none, and what is long is called. */
#pragma once

#include "point.cuh"

struct wide {
    fp c[EXT_DEGREE];
};

#if EXT_DEGREE == 4
#define EACH_COEFFICIENT(of) of(0), of(1), of(2), of(3)
#else
#define EACH_COEFFICIENT(of) of(0), of(1)
#endif

DEVICE wide wide_of(ext a) {
#define OF(k) a.FP_COEFFICIENTS[k]
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

DEVICE ext ext_of(wide a) {
#define OF(k) a.c[k]
    return {.FP_COEFFICIENTS = {EACH_COEFFICIENT(OF)}};
#undef OF
}

DEVICE fp narrow(wide a) { return a.c[0]; }

DEVICE wide widen(fp a) { return {a}; }

DEVICE fp add(fp a, fp b) { return opaque(fp_add(a, b)); }

DEVICE fp sub(fp a, fp b) { return opaque(fp_sub(a, b)); }

DEVICE fp mul(fp a, fp b) { return opaque(fp_mul(a, b)); }

DEVICE wide add(wide a, wide b) {
#define OF(k) add(a.c[k], b.c[k])
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

DEVICE wide sub(wide a, wide b) {
#define OF(k) sub(a.c[k], b.c[k])
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

DEVICE wide mul(wide a, fp b) {
#define OF(k) mul(a.c[k], b)
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

DEVICE wide add(wide a, fp b) {
    a.c[0] = add(a.c[0], b);
    return a;
}

DEVICE wide sub(wide a, fp b) {
    a.c[0] = sub(a.c[0], b);
    return a;
}

DEVICE wide add(fp a, wide b) { return add(b, a); }

DEVICE wide sub(fp a, wide b) { return sub(widen(a), b); }

DEVICE wide mul(fp a, wide b) { return mul(b, a); }

CALLED wide mul(wide a, wide b) { return wide_of(ext_mul(ext_of(a), ext_of(b))); }

DEVICE fp_sum plus_product(fp_sum sum, fp a, fp b) { return fp_sum_add_product(sum, a, b); }

DEVICE ext_sum plus_weighted(ext_sum total, fp value, wide weight) {
#define OF(k) fp_sum_trim(plus_product(total.coefficients[k], weight.c[k], value))
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

CALLED ext_sum plus_weighted(ext_sum total, wide value, wide weight) {
    add_weighted(&total, ext_of(value), ext_of(weight));
    return total;
}

DEVICE wide load_wide(const ext *address) {
#if EXT_DEGREE == 4
    uint4 words = __ldg((const uint4 *)address);
    return {words.x, words.y, words.z, words.w};
#else
    ulonglong2 words = __ldg((const ulonglong2 *)address);
    return {words.x, words.y};
#endif
}
