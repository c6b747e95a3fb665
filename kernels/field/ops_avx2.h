/* The host's products in a 31-bit field, with an element's coefficients in the four 64-bit words of one AVX2
 * vector. Included by ops.c, whose own code must run on any processor. */
#pragma once

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2"))) static inline

typedef uint64_t quad __attribute__((vector_size(32)));

static_assert(EXT_DEGREE == 4, "a vector is an element");

/* From the two halves in which an element is passed, as a load of both would wait for their stores. */
AVX2 quad quad_of(ext a) {
    return (quad)_mm256_cvtepu32_epi64(
        _mm_insert_epi64(_mm_cvtsi64_si128((long long)a.pairs[0]), (long long)a.pairs[1], 1));
}

AVX2 quad quad_at(const ext *a) { return (quad)_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)a)); }

/* Of the words' low halves. */
AVX2 quad quad_mul(quad a, quad b) { return (quad)_mm256_mul_epu32((__m256i)a, (__m256i)b); }

AVX2 quad quad_scale(quad a, uint32_t b) { return quad_mul(a, (quad){b, b, b, b}); }

/* Each word is an fp_sum. */
AVX2 quad quad_trim(quad sums) {
    return (quad)_mm256_min_epu32((__m256i)sums, (__m256i)(sums - ((uint64_t)FP_MODULUS << 32)));
}

/* Leaves the results in the high halves, and zeros in the low ones. */
AVX2 quad quad_reduce(quad trim_sums) {
    quad high = trim_sums - quad_scale(quad_scale(trim_sums, FP_MODULUS_INVERSE), FP_MODULUS);
    return (quad)_mm256_min_epu32((__m256i)high, (__m256i)(high + ((uint64_t)FP_MODULUS << 32)));
}

AVX2 __m128i high_halves(quad words) {
    return _mm256_castsi256_si128(
        _mm256_permutevar8x32_epi32((__m256i)words, _mm256_setr_epi32(1, 3, 5, 7, 0, 0, 0, 0)));
}

/* A product modulo x^4 - 1, and the part of it that has wrapped around. Both are trim. */
typedef struct cyclic_product {
    quad all, wrapped;
} cyclic_product;

#define QUAD_PICK(a, i, j, k, l) ((quad)_mm256_permute4x64_epi64((__m256i)(a), _MM_SHUFFLE(l, k, j, i)))

AVX2 cyclic_product multiply_cyclically(quad a, quad b) {
    const uint64_t yes = UINT64_MAX;
    quad by_0 = quad_mul(QUAD_PICK(a, 0, 0, 0, 0), b);
    quad by_1 = quad_mul(QUAD_PICK(a, 1, 1, 1, 1), QUAD_PICK(b, 3, 0, 1, 2));
    quad by_2 = quad_mul(QUAD_PICK(a, 2, 2, 2, 2), QUAD_PICK(b, 2, 3, 0, 1));
    quad by_3 = quad_mul(QUAD_PICK(a, 3, 3, 3, 3), QUAD_PICK(b, 1, 2, 3, 0));
    quad wrapped = (by_1 & (quad){yes}) + (by_2 & (quad){yes, yes}) + (by_3 & (quad){yes, yes, yes});
    return (cyclic_product){quad_trim(by_0 + by_1 + by_2 + by_3), quad_trim(wrapped)};
}

/* What has wrapped counts EXT_NONRESIDUE times. Its halves add less than two products would. */
AVX2 ext reduce_cyclic(cyclic_product product) {
    quad rest = quad_scale(product.wrapped >> 32, FP_CONSTANT(EXT_NONRESIDUE - 1)) +
                quad_scale(product.wrapped, EXT_NONRESIDUE - 1);
    __m128i words = high_halves(quad_reduce(quad_trim(product.all + rest)));
    return (ext){.pairs = {(uint64_t)_mm_cvtsi128_si64(words), (uint64_t)_mm_extract_epi64(words, 1)}};
}

AVX2 ext mul_avx2(ext a, ext b) { return reduce_cyclic(multiply_cyclically(quad_of(a), quad_of(b))); }

/* Row k of the matrix is the factor times x^k, so a product is one sum of four rows. */
AVX2 void scale_avx2(ext *products, const ext *elements, ext factor, size_t count) {
    quad rows[EXT_DEGREE];
    for (int k = 0; k < EXT_DEGREE; k++) {
        rows[k] = quad_of(factor);
        factor = (ext){.FP_COEFFICIENTS = {fp_mul_nonresidue(ext_get(factor, 3)), ext_get(factor, 0),
                                           ext_get(factor, 1), ext_get(factor, 2)}};
    }
    for (size_t i = 0; i < count; i++) {
        quad sum = {0};
        for (int k = 0; k < EXT_DEGREE; k++)
            sum += quad_mul(rows[k], (quad)_mm256_set1_epi32((int)ext_get(elements[i], k)));
        _mm_storeu_si128((void *)&products[i], high_halves(quad_reduce(quad_trim(sum))));
    }
}

AVX2 ext dot_avx2(const ext *a, const ext *b, size_t count) {
    cyclic_product sum = {{0}, {0}};
    for (size_t i = 0; i < count; i++) {
        cyclic_product term = multiply_cyclically(quad_at(&a[i]), quad_at(&b[i]));
        sum = (cyclic_product){quad_trim(sum.all + term.all), quad_trim(sum.wrapped + term.wrapped)};
    }
    return reduce_cyclic(sum);
}

AVX2 void to_values_avx2(cubesum_value *values, const ext *elements, size_t count) {
    for (size_t i = 0; i < count; i++) {
        quad words = quad_reduce(quad_at(&elements[i])) >> 32;
        values[i] = (cubesum_value){{words[0], words[1], words[2], words[3]}};
    }
}
