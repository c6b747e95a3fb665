/* The interpreter's values, each on a strip of subcubes and a batch of points, and their arithmetic. */
#pragma once

#include "kernels/cpu/vector/simd_extension.h"
#include "slots.h"

/* Where a value's vectors lie, in bytes. One that is the same at all points has no step between those. */
typedef struct operand {
    const char *first;
    uint32_t point_step, word_step;
} operand;

/* Samples are not copied, so a slot's value may lie outside it. */
typedef struct slot {
    operand value;
    packed constant[EXT_DEGREE], words[ELEMENT_LIMBS * EXT_BATCH_POINTS];
} slot;

_Static_assert(BATCH_POINTS <= ELEMENT_LIMBS * EXT_BATCH_POINTS, "a slot holds a batch of base values");
_Static_assert(sizeof(slot) <= SLOT_BYTES, "the scratch is sized without knowing the field or the vectors");

INLINE void load_point(packed *words, operand from, size_t point, unsigned width) {
#pragma GCC unroll 4
    for (size_t k = 0; k < EXT_DEGREE; k++)
        words[k] = k < width ? packed_load(from.first + point * from.point_step + k * from.word_step)
                             : packed_broadcast(0);
}

/* A slot's own words hold one coefficient at all `count` points, and then the next. */
INLINE void store_point(slot *out, const packed *words, size_t point, size_t count, unsigned width) {
#pragma GCC unroll 4
    for (size_t k = 0; k < width; k++)
        out->words[k * count + point] = words[k];
}

INLINE void use_own_words(slot *out, unsigned count) {
    out->value = (operand){(const char *)out->words, sizeof(packed), count * sizeof(packed)};
}

INLINE void set_constant(slot *out, ext value, unsigned width) {
    for (unsigned k = 0; k < width; k++)
        out->constant[k] = packed_broadcast(ext_get(value, (int)k));
    out->value = (operand){(const char *)out->constant, 0, sizeof(packed)};
}

INLINE void combine_point(packed *result, opcode op, const packed *a, unsigned a_width, const packed *b,
                          unsigned b_width) {
    if (op == OP_MUL && a_width > 1 && b_width > 1) {
        packed_factor factor = packed_prepare(b);
#pragma GCC unroll 4
        for (int k = 0; k < EXT_DEGREE; k++)
            result[k] = packed_product_word(a, &factor, k);
        return;
    }
#pragma GCC unroll 4
    for (unsigned k = 0; k < max_u64(a_width, b_width); k++)
        result[k] = op == OP_MUL   ? packed_mul(a[a_width > 1 ? k : 0], b[b_width > 1 ? k : 0])
                    : k >= b_width ? a[k]
                    : op == OP_ADD ? packed_add(a[k], b[k])
                                   : packed_sub(a[k], b[k]);
}

/* The result may share its slot with an operand. */
INLINE void combine_as(slot *out, opcode op, operand a, unsigned a_width, operand b, unsigned b_width,
                       unsigned count) {
#pragma GCC unroll 2
    for (size_t point = 0; point < count; point++) {
        packed left[EXT_DEGREE], right[EXT_DEGREE], result[EXT_DEGREE];
        load_point(left, a, point, a_width);
        load_point(right, b, point, b_width);
        combine_point(result, op, left, a_width, right, b_width);
        store_point(out, result, point, count, (unsigned)max_u64(a_width, b_width));
    }
    use_own_words(out, count);
}

/* For a result in the extension. The cases are spelt out, so that each is a loop of its own. */
INLINE void combine(slot *out, opcode op, operand a, bool a_is_base, operand b, bool b_is_base,
                    unsigned count) {
    if (op == OP_SUB && a_is_base)
        combine_as(out, op, a, 1, b, EXT_DEGREE, count);
    else if (a_is_base || b_is_base)
        combine_as(out, op, a_is_base ? b : a, EXT_DEGREE, a_is_base ? a : b, 1, count);
    else
        combine_as(out, op, a, EXT_DEGREE, b, EXT_DEGREE, count);
}
