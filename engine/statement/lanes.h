/* Where a commitment's cells lie; see "The layout" in docs/commitment.md. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/arguments.h"
#include "kernels/merkle.h"

static inline bool slabs_split(uint64_t height, unsigned slabs) {
    return height >= (uint64_t)RUN_ROWS * slabs;
}

/* The rows that a part has of a table, with their padding. */
uint64_t slab_height(uint64_t height, unsigned slabs);

typedef struct laid_table {
    uint64_t height;
    const cubesum_type *types;
    uint32_t column_count;
    /* Laid out. */
    uint32_t width;           /* word columns */
    size_t first_word_column; /* among those of all tables */
    bool is_split;
    uint64_t rows, first_cell; /* in each part that has it */
} laid_table;

/* The parts are numbered as their slabs are, and the common one comes after those. Any may be empty. */
typedef struct lane_layout {
    const field_ops *field;
    cubesum_order order;
    cubesum_hash hash;
    unsigned slabs;
    laid_table *tables;
    size_t table_count;
    /* Laid out. */
    size_t word_columns;
    uint64_t slab_cells, common_cells;
    unsigned lane_bits;
    uint64_t slab_lanes, lanes;
} lane_layout;

/* Fails for more cells than a commitment takes. */
cubesum_status lanes_lay_out(lane_layout *self, cubesum_error *error);

/* No commitment of at most so many cells has more. */
uint64_t lanes_most(const field_ops *field, unsigned slabs, double cells);

static inline uint64_t lanes_before_part(const lane_layout *self, unsigned part) {
    return part > self->slabs ? self->lanes : part * self->slab_lanes;
}

static inline uint64_t lanes_of_part(const lane_layout *self, unsigned part) {
    return lanes_before_part(self, part + 1) - lanes_before_part(self, part);
}

static inline bool lanes_part_has(const lane_layout *self, unsigned part, const laid_table *table) {
    return table->width > 0 && table->is_split == (part < self->slabs);
}

/* From a part's rows of a table to the table's own. */
row_map lanes_row_map(const lane_layout *self, unsigned part, const laid_table *table);
