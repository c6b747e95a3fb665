/* The generated function of one shape. */
#pragma once

#include "shapes.h"

#include <stdio.h>

/* Some pieces that are alike. */
typedef struct shape {
    const shaped_piece *pieces;
    uint32_t piece_count;
    unsigned number; /* within its module */
} shape;

/* Writes `shapeN(machine, piece)`, which runs one of those pieces. */
void write_shape(FILE *out, shape alike, value_level base_up_to);
