/* Constraint systems repeat themselves. Pieces that differ only in their arguments have one shape, and share
 * their machine code. */
#pragma once

#include "cubesum/status.h"
#include "kernels/bytecode.h"

CUBESUM_BEGIN_DECLARATIONS

/* The limits of machine code. Beyond these a thread would need too much local memory, and NVRTC's time would
 * grow faster than the program. */
enum { MAX_COMPILED_SLOTS = 256, MAX_COMPILED_PIECE = 8192 };

/* What may differ: a column, a pattern, a constant, an output, or a literal's word. 0 for an instruction
 * without. */
static inline uint64_t argument_of(instruction step) {
    return step.op == OP_OUTPUT                           ? step.b
           : step.op < OP_SELECTOR || reads_pattern(step) ? literal_word(step)
                                                          : 0;
}

typedef struct shaped_piece {
    const instruction *steps;
    uint32_t length;
    const instruction *shape; /* the steps of the first piece that is like it */
} shaped_piece;

static inline bool is_first_of_shape(const shaped_piece *piece) { return piece->shape == piece->steps; }

/* All pieces, those of one shape together and otherwise in their order. The caller frees them; NULL without
 * memory. */
shaped_piece *shapes_order_pieces(const bytecode *code);

CUBESUM_END_DECLARATIONS
