/* The vector operations that C's operators lack, in AVX-512. Included by packed.h. */
#pragma once

#include <immintrin.h>

typedef uint32_t u32_vector __attribute__((vector_size(64)));
typedef uint64_t u64_vector __attribute__((vector_size(64)));

INLINE u64_vector multiply_low_halves(u64_vector a, u64_vector b) {
    return (u64_vector)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* Unlike a shift, this is free when it loads its operand. */
INLINE u64_vector high_halves_twice(u64_vector a) { return (u64_vector)_mm512_movehdup_ps((__m512)a); }

INLINE u32_vector vector_min(u32_vector a, u32_vector b) {
    return (u32_vector)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

INLINE u32_vector vector_max(u32_vector a, u32_vector b) {
    return (u32_vector)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

INLINE void zip_u32(u32_vector *a, u32_vector *b) {
    __m512i x = (__m512i)*a, y = (__m512i)*b;
    *a = (u32_vector)_mm512_unpacklo_epi32(x, y);
    *b = (u32_vector)_mm512_unpackhi_epi32(x, y);
}

INLINE void zip_u64(u64_vector *a, u64_vector *b) {
    __m512i x = (__m512i)*a, y = (__m512i)*b;
    *a = (u64_vector)_mm512_unpacklo_epi64(x, y);
    *b = (u64_vector)_mm512_unpackhi_epi64(x, y);
}

INLINE u64_vector load_pieces(const char *address, uint64_t step) {
    __m512i pieces = _mm512_castsi128_si512(_mm_loadu_si128((const void *)address));
    pieces = _mm512_inserti32x4(pieces, _mm_loadu_si128((const void *)(address + step)), 1);
    pieces = _mm512_inserti32x4(pieces, _mm_loadu_si128((const void *)(address + 2 * step)), 2);
    return (u64_vector)_mm512_inserti32x4(pieces, _mm_loadu_si128((const void *)(address + 3 * step)), 3);
}

INLINE void store_pieces(char *address, uint64_t step, u64_vector pieces) {
    _mm_storeu_si128((void *)address, _mm512_castsi512_si128((__m512i)pieces));
    _mm_storeu_si128((void *)(address + step), _mm512_extracti32x4_epi32((__m512i)pieces, 1));
    _mm_storeu_si128((void *)(address + 2 * step), _mm512_extracti32x4_epi32((__m512i)pieces, 2));
    _mm_storeu_si128((void *)(address + 3 * step), _mm512_extracti32x4_epi32((__m512i)pieces, 3));
}
