#include "integers.h"

/* Before AVX2, x86 has no vector instruction to swap bytes or to compare 64-bit integers. */
#ifdef __x86_64__
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif

integer load_integer(integer_format format, const char *stored) {
    uint64_t bits = 0;
    memcpy(&bits, stored, format.bytes);
    unsigned spare = 64 - 8 * format.bytes;
    uint64_t at_top = format.is_big_endian ? __builtin_bswap64(bits) : bits << spare;
    return format.is_signed ? integer_from_signed((int64_t)at_top >> spare)
                            : (integer){false, at_top >> spare};
}

/* The loop has no branch and no type wider than it needs, so the compiler vectorises it. */
#define DEFINE_CONVERTER(name, word_type, stored_type, swap_bytes)                                           \
    ALSO_FOR_AVX2 static bool name(uint64_t modulus, char *restrict words, integer_format format,            \
                                   const char *restrict stored, size_t count) {                              \
        const stored_type all_ones = (stored_type)UINT64_MAX;                                                \
        const stored_type limit = modulus > all_ones ? all_ones : (stored_type)(modulus - 1);                \
        stored_type excess = 0;                                                                              \
        for (size_t i = 0; i < count; i++) {                                                                 \
            stored_type bits;                                                                                \
            memcpy(&bits, stored + i * sizeof bits, sizeof bits);                                            \
            bits = format.is_big_endian ? swap_bytes(bits) : bits;                                           \
            bool is_negative = format.is_signed && bits > all_ones / 2;                                      \
            stored_type magnitude = is_negative ? (stored_type)(0 - bits) : bits;                            \
            word_type word = (word_type)(is_negative ? modulus - magnitude : magnitude);                     \
            excess |= (stored_type) - (magnitude > limit);                                                   \
            memcpy(words + i * sizeof word, &word, sizeof word);                                             \
        }                                                                                                    \
        return excess == 0;                                                                                  \
    }

DEFINE_CONVERTER(narrow_from_1, uint32_t, uint8_t, (uint8_t))
DEFINE_CONVERTER(narrow_from_2, uint32_t, uint16_t, __builtin_bswap16)
DEFINE_CONVERTER(narrow_from_4, uint32_t, uint32_t, __builtin_bswap32)
DEFINE_CONVERTER(narrow_from_8, uint32_t, uint64_t, __builtin_bswap64)
DEFINE_CONVERTER(wide_from_1, uint64_t, uint8_t, (uint8_t))
DEFINE_CONVERTER(wide_from_2, uint64_t, uint16_t, __builtin_bswap16)
DEFINE_CONVERTER(wide_from_4, uint64_t, uint32_t, __builtin_bswap32)
DEFINE_CONVERTER(wide_from_8, uint64_t, uint64_t, __builtin_bswap64)

bool convert_integers(const cubesum_field_info *field, char *words, integer_format format, const char *stored,
                      size_t count) {
    typedef bool converter(uint64_t, char *, integer_format, const char *, size_t);
    static converter *const narrow[] = {narrow_from_1, narrow_from_2, narrow_from_4, narrow_from_8};
    static converter *const wide[] = {wide_from_1, wide_from_2, wide_from_4, wide_from_8};
    converter *convert = (field->word_bytes == sizeof(uint32_t) ? narrow : wide)[__builtin_ctz(format.bytes)];
    return convert(field->modulus, words, format, stored, count);
}
