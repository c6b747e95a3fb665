#include "lanes.h"

#include <math.h>

/* With so few, a column is at most 31 aligned pieces, and its padding at most a sixteenth. */
enum { SIGNIFICANT_BITS = 5 };

enum { MOST_CELL_BITS = 40 };

/* KoalaBear's subgroups end at twice the longest lane. */
enum { MOST_LANE_BITS = 23, SMALL_LANE_BITS = 12 };

/* Some 400 lanes balance the opened rows against the rest of an opening. A small commitment has fewer. */
enum { COUNT_BITS = 9, SMALL_COUNT_BITS = 4 };

uint64_t slab_height(uint64_t height, unsigned slabs) {
    uint64_t rows = slabs_split(height, slabs) ? divide_up(height, slabs) : height;
    unsigned bits = variables_of(rows + 1);
    return round_up(rows, power_of_two(max_u64(bits, RUN_BITS + SIGNIFICANT_BITS) - SIGNIFICANT_BITS));
}

static unsigned choose_lane_bits(const field_ops *field, uint64_t cells) {
    unsigned bits = (unsigned)max_u64(variables_of(cells * field->info.word_bytes / sizeof(uint32_t)),
                                      RUN_BITS + SMALL_COUNT_BITS);
    return min_u32(MOST_LANE_BITS,
                   (unsigned)max_u64(bits - COUNT_BITS, min_u32(bits - SMALL_COUNT_BITS, SMALL_LANE_BITS)));
}

uint64_t lanes_most(const field_ops *field, unsigned slabs, double cells) {
    uint64_t most = (uint64_t)fmin(cells, (double)power_of_two(MOST_CELL_BITS));
    return max_u64(power_of_two(COUNT_BITS), most >> choose_lane_bits(field, most)) + slabs + 1;
}

cubesum_status lanes_lay_out(lane_layout *self, cubesum_error *error) {
    double cells = 0;
    self->word_columns = self->slab_cells = self->common_cells = 0;
    for (laid_table *table = self->tables; table < self->tables + self->table_count; table++) {
        table->width = 0;
        for (uint32_t i = 0; i < table->column_count; i++)
            table->width += table->types[i] == CUBESUM_EXT ? self->field->info.degree : 1;
        table->first_word_column = self->word_columns;
        self->word_columns += table->width;
        table->is_split = slabs_split(table->height, self->slabs);
        table->rows = slab_height(table->height, self->slabs);
        cells += (double)table->rows * table->width * (table->is_split ? self->slabs : 1);
    }
    if (cells > (double)power_of_two(MOST_CELL_BITS))
        return INVALID(error, "a commitment has at most 2^%d cells, with their padding", MOST_CELL_BITS);

    for (int zeros = CUBESUM_MAX_VARIABLES; zeros >= RUN_BITS; zeros--) {
        for (laid_table *table = self->tables; table < self->tables + self->table_count; table++) {
            uint64_t *part_cells = table->is_split ? &self->slab_cells : &self->common_cells;
            if (__builtin_ctzll(table->rows) != zeros)
                continue;
            table->first_cell = *part_cells;
            *part_cells += table->rows * table->width;
        }
    }
    self->lane_bits = choose_lane_bits(self->field, (uint64_t)cells);
    self->slab_lanes = divide_up(self->slab_cells, power_of_two(self->lane_bits));
    self->lanes =
        self->slabs * self->slab_lanes + divide_up(self->common_cells, power_of_two(self->lane_bits));
    return CUBESUM_OK;
}

row_map lanes_row_map(const lane_layout *self, unsigned part, const laid_table *table) {
    if (table->is_split && self->order == CUBESUM_HIGH)
        return (row_map){(uint64_t)part * RUN_ROWS, RUN_ROWS, (uint64_t)self->slabs * RUN_ROWS};
    return (row_map){table->is_split ? part * table->rows : 0, RUN_ROWS, RUN_ROWS};
}
