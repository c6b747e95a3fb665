/* The generated functions of one shape. */
#pragma once

#include "shapes.h"

#include <stdio.h>

/* Some pieces that are alike. */
typedef struct shape {
    const shaped_piece *pieces;
    uint32_t piece_count;
    unsigned number; /* within its module */
} shape;

/* Writes `ext shapeN(job, point, slots, piece)`, which gives the weighted outputs of one of those pieces.
 * False without memory. */
bool write_shape(FILE *out, shape alike, value_level base_up_to);
