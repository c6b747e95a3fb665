/* A program as the GPU's interpreter runs it. Most instructions of the bytecode only fetch a value, or hand
 * one to the next instruction. So an operation names its operand directly, and works on an accumulator, which
 * stays in registers. In this order it may:
 *
 *     save the accumulator to a slot
 *     fetch the operand; keep it in a slot, if it is a column; multiply it by the literal
 *     load the accumulator from a slot
 *     act
 */
#pragma once

#include "cubesum/status.h"
#include "shapes.h"
#include "slots.h"

CUBESUM_BEGIN_DECLARATIONS

/* What is common has a bit of its own, which one instruction tests. With none of the sources, the operand is
 * the accumulator. */
enum operation_flags {
    SAVES = 1,
    FROM_SLOT = 1 << 1,
    FROM_COLUMN = 1 << 2,
    FROM_LITERAL = 1 << 3,
    FROM_ELSEWHERE = 1 << 4,
    IS_SCALED = 1 << 5,
    LOADS_LEFT = 1 << 6,
    DO_ADD = 1 << 7,
    DO_MUL = 1 << 8,
    DO_SUB = 1 << 9,
    DO_LOAD = 0,
    DO_SUB_FROM = 1 << 10, /* the accumulator from the operand */
    DO_OUTPUT = 2 << 10,   /* the operand, which is neither a literal nor scaled */
    DO_SPILL = 3 << 10,    /* the accumulator, to the place in scratch that the index names */
    ACTION_FLAGS = DO_ADD | DO_MUL | DO_SUB | DO_SPILL
};

typedef enum elsewhere { IN_CONSTANTS, IN_SELECTORS, IN_SCRATCH } elsewhere;

enum { LEFT_LEVEL_BIT = 12, OPERAND_LEVEL_BIT = 14, SAVED_TO_BIT = 16, LEFT_BIT = 24, DETAIL_BIT = 24 };

enum { NO_SLOT = 255, READS_NEXT_ROW = 1 << 23, NO_READ = (1 << DETAIL_BIT) - 1 };

/* nvcc would take bit-fields apart byte by byte. */
typedef struct operation {
    alignas(16) uint32_t control; /* the flags, two levels and two slots */
    uint32_t operand;             /* an index, and a detail */
    uint32_t words[2];            /* the literal's halves, or an output's number */
} operation;

INLINE uint32_t saved_to(operation step) { return pick_bytes(step.control, 0, 0x4442); }

INLINE uint32_t left_slot(operation step) { return pick_bytes(step.control, 0, 0x4443); }

INLINE unsigned level_at(operation step, unsigned bit) { return step.control >> bit & 3; }

/* Of a slot, constant, selector or place in scratch. A column is asked for one read ahead, so for a column
 * this is the piece's next read, or NO_READ. */
INLINE uint32_t operand_index(operation step) { return step.operand & NO_READ; }

/* The slot that a column is kept in, or NO_SLOT; or an `elsewhere`. */
INLINE uint32_t operand_detail(operation step) { return step.operand >> DETAIL_BIT; }

typedef struct operation_piece {
    alignas(16) uint32_t first;
    uint32_t end, level, first_read;
} operation_piece;

typedef struct translation {
    operation *operations; /* followed by the pieces */
    operation_piece *pieces;
    size_t bytes;          /* of both */
    uint32_t shared_slots; /* at most SHARED_SLOTS; with the places in scratch, no more than the bytecode's */
} translation;

/* Takes the pieces in the order of `ordered`. The caller frees `operations`. False without memory. */
bool operations_translate(translation *made, const bytecode *code, const shaped_piece *ordered);

CUBESUM_END_DECLARATIONS
