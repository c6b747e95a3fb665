/* The generated code of one shape. */
#pragma once

#include "shapes.h"

#include <stdio.h>

/* Some pieces that are alike. */
typedef struct shape {
    const shaped_piece *pieces;
    uint32_t piece_count;
    uint32_t first; /* that piece's number within the module */
} shape;

/* Writes a table with a row for each piece, of the arguments that are not the same in all. */
void write_arguments(FILE *out, shape alike);

/* Writes the branch of RUN_PIECE that runs one of those pieces. */
void write_branch(FILE *out, shape alike, value_level base_up_to);
