/* The base field's arithmetic, as generated code inlines it thousands of times. Each step is one block of PTX
 * that does what its namesake in field/ does. NVRTC's optimizer passes over those, where the C would take it
 * several times as long as the assembler then needs. */
#pragma once

#include "kernels/cuda/lanes.cuh"

#if FP_IS_MONTGOMERY

DEVICE fp word_add(fp a, fp b) {
    asm("{.reg .u32 t; add.u32 t, %0, %1; sub.u32 %0, t, %2; min.u32 %0, %0, t;}"
        : "+r"(a)
        : "r"(b), "n"(FP_MODULUS));
    return a;
}

DEVICE fp word_sub(fp a, fp b) {
    asm("{.reg .u32 t; sub.u32 t, %0, %1; add.u32 %0, t, %2; min.u32 %0, %0, t;}"
        : "+r"(a)
        : "r"(b), "n"(FP_MODULUS));
    return a;
}

DEVICE fp_sum word_sum_add_product(fp_sum sum, fp a, fp b) {
    asm("{.reg .u64 t; mul.wide.u32 t, %1, %2; add.u64 %0, %0, t;}" : "+l"(sum) : "r"(a), "r"(b));
    return sum;
}

DEVICE fp_sum word_product(fp a, fp b) {
    fp_sum product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}

DEVICE fp_sum word_sum_trim(fp_sum sum) {
    asm("{.reg .u32 low, high, t; mov.b64 {low, high}, %0; sub.u32 t, high, %1; min.u32 high, high, t;"
        "mov.b64 %0, {low, high};}"
        : "+l"(sum)
        : "n"(FP_MODULUS));
    return sum;
}

DEVICE fp word_sum_reduce(fp_sum sum) {
    fp reduced;
    asm("{.reg .u32 q, t; mov.b64 {q, t}, %1; mul.lo.u32 q, q, %3; mul.hi.u32 q, q, %2; sub.u32 t, t, q;"
        "add.u32 q, t, %2; min.u32 %0, q, t;}"
        : "=r"(reduced)
        : "l"(sum), "n"(FP_MODULUS), "n"(FP_MODULUS_INVERSE));
    return reduced;
}

#else

DEVICE fp word_sub(fp a, fp b) {
    asm("{.reg .u32 borrow; .reg .u64 t; sub.cc.u64 %0, %0, %1; subc.u32 borrow, 0, 0;"
        "cvt.u64.u32 t, borrow; sub.u64 %0, %0, t;}"
        : "+l"(a)
        : "l"(b));
    return a;
}

DEVICE fp word_add(fp a, fp b) {
    asm("sub.u64 %0, %1, %0;" : "+l"(b) : "n"(FP_MODULUS));
    return word_sub(a, b);
}

DEVICE fp_sum word_sum_add_product(fp_sum sum, fp a, fp b) {
    asm("{.reg .u64 low, high; mul.lo.u64 low, %3, %4; mul.hi.u64 high, %3, %4;"
        "add.cc.u64 %0, %0, low; addc.cc.u64 %1, %1, high; addc.u32 %2, %2, 0;}"
        : "+l"(sum.low), "+l"(sum.high), "+r"(sum.top)
        : "l"(a), "l"(b));
    return sum;
}

DEVICE fp_sum word_product(fp a, fp b) {
    fp_sum product = fp_sum_zero();
    asm("mul.lo.u64 %0, %1, %2;" : "=l"(product.low) : "l"(a), "l"(b));
    asm("mul.hi.u64 %0, %1, %2;" : "=l"(product.high) : "l"(a), "l"(b));
    return product;
}

DEVICE fp_sum word_sum_trim(fp_sum sum) { return sum; }

DEVICE fp word_sum_reduce(fp_sum sum) {
    fp from_96, from_64;
    asm("{.reg .u32 low, high; mov.b64 {low, high}, %2; mov.b64 %0, {high, %3}; mul.wide.u32 %1, low, %4;}"
        : "=l"(from_96), "=l"(from_64)
        : "l"(sum.high), "r"(sum.top), "n"(FP_TWO_TO_64));
    return word_add(word_sub(sum.low, from_96), from_64);
}

#endif

DEVICE fp word_mul(fp a, fp b) { return word_sum_reduce(word_product(a, b)); }

/* NVRTC's time grows with the square of the loops in a function, also of those that it unrolls. So what is
 * inlined has none, and spells each coefficient out. */
#if EXT_DEGREE == 4
#define EACH_COEFFICIENT(of) of(0), of(1), of(2), of(3)
#else
#define EACH_COEFFICIENT(of) of(0), of(1)
#endif

struct words {
    fp c[EXT_DEGREE];
};

DEVICE words load_words(const ext *address) {
#if EXT_DEGREE == 4
    uint4 loaded = __ldg((const uint4 *)address);
    return {loaded.x, loaded.y, loaded.z, loaded.w};
#else
    ulonglong2 loaded = __ldg((const ulonglong2 *)address);
    return {loaded.x, loaded.y};
#endif
}

DEVICE ext_sum plus_weighted(ext_sum total, fp value, words weight) {
#define OF(k) word_sum_trim(word_sum_add_product(total.coefficients[k], weight.c[k], value))
    return {EACH_COEFFICIENT(OF)};
#undef OF
}
