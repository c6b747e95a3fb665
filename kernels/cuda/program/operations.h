/* A program as the GPU's interpreter runs it. Most instructions of the bytecode only fetch a value, or hand one
 * to the next instruction. So an operation names its operand directly, and works on an accumulator, which stays
 * in registers. In this order it may:
 *
 *     save the accumulator to a slot
 *     fetch the operand; keep it in a slot, if it is a column; multiply it by the literal
 *     load the accumulator from a slot
 *     act
 */
#pragma once

#include "cubesum/status.h"
#include "kernels/cuda/slots.h"
#include "shapes.h"

CUBESUM_BEGIN_DECLARATIONS

/* With none of the sources, the operand is the accumulator. */
enum operand_flags {
    FROM_SLOT = 1,
    FROM_COLUMN = 2,
    FROM_LITERAL = 4,
    FROM_CONSTANT = 8,
    FROM_SELECTOR = 16,
    FROM_SCRATCH = 32,
    IS_SCALED = 64
};

typedef enum action {
    DO_ADD,
    DO_SUB,
    DO_SUB_FROM, /* the accumulator from the operand */
    DO_MUL,
    DO_LOAD,
    DO_OUTPUT, /* the operand, which is neither a literal nor scaled */
    DO_SPILL   /* the accumulator, to the place in scratch that `index` names */
} action;

enum { NO_SLOT = 255, READS_NEXT_ROW = 1 << 23, NO_READ = (1 << 24) - 1 };

typedef struct operation {
    uint32_t flags : 8;
    uint32_t action : 4;
    uint32_t left_level : 2, operand_level : 2;
    uint32_t saved_to : 8, left : 8; /* slots, as is the next */
    uint32_t kept_in : 8;
    /* Of a slot, constant, selector or place in scratch. A column is asked for one read ahead, so for a column
     * this is the piece's next read, or NO_READ. */
    uint32_t index : 24;
    uint32_t words[2]; /* the literal's halves; or an output's number, and its `slot` in the bytecode */
} operation;

typedef struct operation_piece {
    alignas(16) uint32_t first;
    uint32_t end, level, first_read;
} operation_piece;

typedef struct translation {
    operation *operations; /* followed by the pieces, so one more can always be fetched */
    operation_piece *pieces;
    size_t bytes;          /* of both */
    uint32_t shared_slots; /* at most SHARED_SLOTS; with the places in scratch, no more than the bytecode's */
} translation;

/* Takes the pieces in the order of `ordered`. The caller frees `operations`. False without memory. */
bool translate_program(translation *made, const bytecode *code, const shaped_piece *ordered);

CUBESUM_END_DECLARATIONS
