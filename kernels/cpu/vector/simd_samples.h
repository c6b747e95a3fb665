/* Where the CPU keeps a tile's samples. It uses a sample_store's memory in an order of its own: strip after
 * strip, and in a strip the points in groups. A group holds its columns, and a column's coefficient is one
 * line for each of the group's points, which is how the interpreter takes an operand. */
#pragma once

#include "simd_strip.h"

enum { GROUP_POINTS = 32 };

typedef struct sample_lines {
    uint64_t offset;
    uint32_t point_step, word_step; /* the former is less than a vector if the store has too few subcubes */
} sample_lines;

/* From a point to the end of its group. `subcube` counts from the tile's first, and begins a strip. */
INLINE sample_lines sample_lines_at(const sample_store *store, uint64_t subcube, unsigned point,
                                    uint32_t index) {
    uint32_t line = min_u32(sizeof(packed), sample_line_bytes(store)),
             words = store->value_bytes / sizeof(fp);
    uint64_t group = point - point % GROUP_POINTS, size = min_u64(GROUP_POINTS, store->points - group);
    uint64_t lines = (group * store->count + index * size) * words + point - group;
    return (sample_lines){subcube * sample_subcube_bytes(store) + lines * line, line, (uint32_t)size * line};
}
