/* A compiled expression, as the kernels see it. */
#pragma once

#include "portable.h"

/* An operand holds its kind in the top two bits and an index in the rest. */
typedef uint32_t operand;

typedef enum operand_kind { OPERAND_SLOT, OPERAND_COLUMN, OPERAND_CONSTANT } operand_kind;

enum { OPERAND_INDEX_BITS = 30 };

INLINE operand operand_make(operand_kind kind, uint32_t index) {
    return (uint32_t)kind << OPERAND_INDEX_BITS | index;
}

INLINE operand_kind operand_kind_of(operand value) { return (operand_kind)(value >> OPERAND_INDEX_BITS); }

INLINE uint32_t operand_index(operand value) { return value & ((1u << OPERAND_INDEX_BITS) - 1); }

typedef enum opcode { OP_ADD, OP_SUB, OP_MUL } opcode;

/* When a value lies in the base field. A result has the larger of its operands' levels. */
typedef enum value_level { BASE_ALWAYS, BASE_UNTIL_FOLDED, BASE_NEVER } value_level;

typedef struct instruction {
    alignas(16) uint8_t op;
    uint8_t a_level, b_level;
    uint32_t slot; /* of the result */
    operand a, b;
} instruction;

enum { MAX_PRODUCT_FACTORS = 4 };

typedef struct bytecode {
    const instruction *instructions;
    uint32_t length, slots;
    operand result;
    unsigned degree;
    /* A product of columns lists those, base columns first, in place of instructions. */
    unsigned factor_count, base_factor_count;
    uint32_t factors[MAX_PRODUCT_FACTORS];
} bytecode;

INLINE bool is_product(const bytecode *code) { return code->factor_count > 0; }
