/* The vector operations that C's operators lack, in AVX2. Included by packed.h. */
#pragma once

#include <immintrin.h>

typedef uint32_t u32_vector __attribute__((vector_size(32)));
typedef uint64_t u64_vector __attribute__((vector_size(32)));

INLINE u64_vector multiply_low_halves(u64_vector a, u64_vector b) {
    return (u64_vector)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

/* Unlike a shift, this is free when it loads its operand. */
INLINE u64_vector high_halves_twice(u64_vector a) { return (u64_vector)_mm256_movehdup_ps((__m256)a); }

INLINE u32_vector vector_min(u32_vector a, u32_vector b) {
    return (u32_vector)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

INLINE u32_vector vector_max(u32_vector a, u32_vector b) {
    return (u32_vector)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

INLINE void zip_u32(u32_vector *a, u32_vector *b) {
    __m256i x = (__m256i)*a, y = (__m256i)*b;
    *a = (u32_vector)_mm256_unpacklo_epi32(x, y);
    *b = (u32_vector)_mm256_unpackhi_epi32(x, y);
}

INLINE void zip_u64(u64_vector *a, u64_vector *b) {
    __m256i x = (__m256i)*a, y = (__m256i)*b;
    *a = (u64_vector)_mm256_unpacklo_epi64(x, y);
    *b = (u64_vector)_mm256_unpackhi_epi64(x, y);
}

INLINE u64_vector load_pieces(const char *address, uint64_t step) {
    return (u64_vector)_mm256_loadu2_m128i((const void *)(address + step), (const void *)address);
}

INLINE void store_pieces(char *address, uint64_t step, u64_vector pieces) {
    _mm256_storeu2_m128i((void *)(address + step), (void *)address, (__m256i)pieces);
}
