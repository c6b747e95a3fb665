/* A compiled expression, as the kernels see it. */
#pragma once

#include "kernels/base/portable.h"

/* All but the last write a slot. The comments say what `a` and `b` are. */
typedef enum opcode {
    OP_LITERAL,  /* the low and the high half of a base element in internal form */
    OP_CONSTANT, /* an index into the claim's constants */
    OP_COLUMN,   /* a column */
    OP_NEXT,     /* a column, whose next row is read */
    OP_SELECTOR, /* a cubesum_selector, or SELECTOR_COUNT plus the number of a pattern */
    OP_ADD,      /* two slots, as for the next two */
    OP_SUB,
    OP_MUL,
    OP_OUTPUT /* a slot, and the output that it holds; constant number b is that output's weight */
} opcode;

enum { SELECTOR_COUNT = 3 };

/* When a value lies in the base field. A result has the larger of its operands' levels. */
typedef enum value_level { BASE_ALWAYS, BASE_UNTIL_FOLDED, BASE_NEVER } value_level;

typedef struct instruction {
    alignas(16) uint8_t op;
    uint8_t level, a_level, b_level;
    uint32_t slot; /* of the result */
    uint32_t a, b;
} instruction;

INLINE bool reads_column(unsigned op) { return op == OP_COLUMN || op == OP_NEXT; }

INLINE bool reads_pattern(instruction step) { return step.op == OP_SELECTOR && step.a >= SELECTOR_COUNT; }

INLINE bool is_arithmetic(unsigned op) { return op >= OP_ADD && op <= OP_MUL; }

INLINE uint64_t literal_word(instruction step) { return (uint64_t)step.b << 32 | step.a; }

/* The instructions of some outputs. Pieces share no value, so different threads can take them. */
typedef struct code_piece {
    uint32_t first, end;
    uint32_t level; /* the largest of its values' */
} code_piece;

/* One thread takes longer to interpret such a piece than a pass otherwise waits. */
enum { SLOW_PIECE = 512 };

enum { MAX_PIECES = 1 << 16, MAX_PRODUCT_FACTORS = 4 };

/* The weighted sum of the outputs. */
typedef struct bytecode {
    const instruction *instructions; /* host, as are the pieces */
    const code_piece *pieces;
    uint64_t id[2]; /* a hash of those and the degree, by which a back end finds what it has made of them */
    uint32_t length, piece_count, longest_piece, slots;
    value_level level; /* the largest of the pieces' */
    unsigned degree;
    /* A product of columns lists those, base columns first, in place of instructions. */
    unsigned factor_count, base_factor_count;
    uint32_t factors[MAX_PRODUCT_FACTORS];
} bytecode;

INLINE bool is_product(const bytecode *code) { return code->factor_count > 0; }
