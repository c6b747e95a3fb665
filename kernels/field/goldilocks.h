/* The field with p = 2^64 - 2^32 + 1, where 2^64 = 2^32 - 1 and 2^96 = -1. Its internal form is the canonical
 * one. Included by field.h. */
#pragma once

typedef uint64_t fp;

#define FP_IS_MONTGOMERY false
#define FP_COEFFICIENTS pairs /* the member of `element` that holds them */
#define FP_CONSTANT(canonical) ((fp)(canonical))

#define FP_TWO_TO_64 0xffffffffu

/* Also right for b = p, which fp_add relies on. */
INLINE fp fp_sub(fp a, fp b) { return a - b - (a < b ? FP_TWO_TO_64 : 0); }

INLINE fp fp_add(fp a, fp b) { return fp_sub(a, FP_MODULUS - b); }

INLINE fp fp_reduce_once(uint64_t x) { return x >= FP_MODULUS ? x - FP_MODULUS : x; }

/* A sum of fewer than 2^32 products whose reduction is delayed: 160 bits, which never need trimming. */
typedef struct fp_sum {
    uint64_t low, high;
    uint32_t top;
} fp_sum;

INLINE fp_sum fp_sum_zero(void) {
    fp_sum zero = {0, 0, 0};
    return zero;
}

INLINE fp_sum fp_sum_add_product(fp_sum sum, fp a, fp b) {
#ifdef __CUDA_ARCH__
    asm("add.cc.u64 %0, %0, %3; addc.cc.u64 %1, %1, %4; addc.u32 %2, %2, 0;"
        : "+l"(sum.low), "+l"(sum.high), "+r"(sum.top)
        : "l"(a * b), "l"(__umul64hi(a, b)));
#else
    __uint128_t product = (__uint128_t)a * b;
    __uint128_t total = ((__uint128_t)sum.high << 64 | sum.low) + product;
    sum.low = (uint64_t)total;
    sum.high = (uint64_t)(total >> 64);
    sum.top += total < product;
#endif
    return sum;
}

INLINE fp_sum fp_sum_trim(fp_sum sum) { return sum; }

/* The bits from 96 up are subtracted. Both they and middle * (2^32 - 1) are below p. */
INLINE fp fp_sum_reduce(fp_sum sum) {
    uint64_t middle = (uint32_t)sum.high, above_96 = (uint64_t)sum.top << 32 | sum.high >> 32;
    return fp_add(fp_sub(fp_reduce_once(sum.low), above_96), middle * FP_TWO_TO_64);
}

INLINE fp fp_mul(fp a, fp b) { return fp_sum_reduce(fp_sum_add_product(fp_sum_zero(), a, b)); }

INLINE fp fp_from_canonical(fp canonical) { return canonical; }

INLINE fp fp_to_canonical(fp a) { return a; }

/* The sum of many elements, from the u64 sums of their low and their high limbs. */
INLINE fp fp_from_limb_sums(const uint64_t *sums) {
    return fp_add(fp_reduce_once(sums[0]), fp_mul(fp_reduce_once(sums[1]), (uint64_t)1 << 32));
}
