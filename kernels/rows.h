/* Which of a table's rows an array holds, and how they make up subcubes. */
#pragma once

#include "base/portable.h"

enum { MAX_FOLD_BITS = 6 };

/* Row i of an array stands for index first + (i / run) * stride + i % run of the whole table. */
typedef struct row_map {
    uint64_t first, run, stride;
} row_map;

INLINE uint64_t row_map_at(row_map map, uint64_t row) {
    return map.first + (map.run == map.stride ? row : row / map.run * map.stride + row % map.run);
}

/* How many rows of an endless array stand for indices below `index`. */
INLINE uint64_t row_map_below(row_map map, uint64_t index) {
    uint64_t past_first = index - min_u64(index, map.first);
    return past_first / map.stride * map.run + min_u64(map.run, past_first % map.stride);
}

/* How `bits` variables split an array into subcubes of 2^bits vertices. Vertices at `rows` or beyond are
 * zero. */
typedef struct subcube_split {
    uint64_t rows, subcubes;
    uint64_t subcube_step, vertex_step;
    unsigned bits;
} subcube_split;

INLINE uint64_t vertex_row(const subcube_split *split, uint64_t subcube, unsigned vertex) {
    return subcube * split->subcube_step + vertex * split->vertex_step;
}
