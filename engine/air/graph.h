/* The compiler's form of some expressions: each distinct value once, operands first, constants folded. */
#pragma once

#include "program.h"

typedef struct graph_value {
    opcode op;
    uint32_t a, b; /* as in an instruction, with values for slots */
    value_level level;
} graph_value;

/* Running out of memory yields value 0, and is noticed once, from the arenas. */
typedef struct graph {
    arena *memory;
    cubesum_program *program; /* takes the recipes */
    graph_value *values;
    uint32_t count;
    struct graph_entry *entries; /* a hash table of what has been asked for, at most half full */
    uint32_t capacity;
} graph;

/* graph.c. Each gives the number of a value. Value 0 is the literal 0. */
bool graph_open(graph *self, arena *memory, cubesum_program *program);
uint32_t graph_literal(graph *self, uint64_t below_p);
uint32_t graph_public(graph *self, uint32_t index);
uint32_t graph_input(graph *self, opcode op, uint32_t index, cubesum_type type);
uint32_t graph_apply(graph *self, opcode op, uint32_t a, uint32_t b);

/* pieces.c: orders the outputs' values into the program's instructions, cut into pieces. Operands are the
 * numbers of earlier instructions. NULL if memory ran out. */
instruction *pieces_cut(const graph *self, const uint32_t *outputs);

/* slots.c: gives those instructions their slots. */
bool slots_assign(arena *scratch, bytecode *code, instruction *instructions);
