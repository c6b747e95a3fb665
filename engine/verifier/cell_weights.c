#include "cell_weights.h"

/* The rows of one piece: those that differ from the first in the free bits alone. Free bit j weighs by the
 * point's coordinate j. */
typedef struct piece_rows {
    const table_claim *claim;
    const element *point;
    uint64_t first, free_bits;
    uint64_t last, edge; /* of the table */
} piece_rows;

/* A sum over the values of a row's low digits, and the part of it up to the last row's. */
typedef struct bounded_sum {
    element all, up_to_last;
} bounded_sum;

/* Both kernels' sums over a piece, as far as the digits below `bit` go. The next row's is in three parts. */
typedef struct row_walk {
    unsigned bit;
    bounded_sum own;
    bounded_sum settled; /* the rows whose low digits are not all 0, so row - 1 has the same high ones */
    element borrowing;   /* the row whose low digits are */
    element edge;
} row_walk;

/* False where the piece has no row with this digit. */
static bool weigh_in_piece(const piece_rows *rows, element *weight, unsigned first_bit, unsigned bits,
                           uint64_t digit) {
    const field_ops *field = rows->claim->point.field;
    if ((((rows->first >> first_bit) ^ digit) & ~rows->free_bits >> first_bit) % power_of_two(bits) != 0)
        return false;
    *weight = field->one;
    for (unsigned bit = first_bit; bit < first_bit + bits; bit++) {
        if (!(rows->free_bits >> bit & 1))
            continue;
        element x = rows->point[__builtin_popcountll(rows->free_bits % power_of_two(bit))];
        *weight = field->mul(*weight, digit >> (bit - first_bit) & 1 ? x : field->sub(field->one, x));
    }
    return true;
}

/* Adds the rows with one value of the next digit: `before` times `weight`, and `more`. */
static void add_digit(const field_ops *field, bounded_sum *sum, bounded_sum before, element weight,
                      element more, uint64_t digit, uint64_t last_digit) {
    element all = field->add(field->mul(before.all, weight), more);
    sum->all = field->add(sum->all, all);
    if (digit <= last_digit)
        sum->up_to_last =
            field->add(sum->up_to_last,
                       digit < last_digit ? all : field->add(field->mul(before.up_to_last, weight), more));
}

static row_walk walk_digit(const piece_rows *rows, const row_walk *before) {
    const row_point *point = &rows->claim->point;
    const field_ops *field = point->field;
    unsigned bit = before->bit, bits = row_point_digit_bits(point, bit);
    uint64_t size = power_of_two(bits), last = (rows->last >> bit) % size;
    row_walk after = {.bit = bit + bits};
    for (uint64_t digit = 0; digit < size; digit++) {
        element share;
        if (!weigh_in_piece(rows, &share, bit, bits, digit))
            continue;
        element weight = field->mul(share, row_point_digit_weight(point, bit, digit));
        add_digit(field, &after.own, before->own, weight, element_zero(), digit, last);
        if (rows->claim->next_count == 0)
            continue;
        element borrowed = field->mul(field->mul(before->borrowing, share),
                                      row_point_digit_weight(point, bit, (digit + size - 1) % size));
        add_digit(field, &after.settled, before->settled, weight, digit ? borrowed : element_zero(), digit,
                  last);
        if (digit == 0)
            after.borrowing = borrowed;
        if (digit == (rows->edge >> bit) % size)
            after.edge =
                field->mul(field->mul(before->edge, share), row_point_digit_weight(point, bit, last));
    }
    return after;
}

static row_walk walk_up_to(const piece_rows *rows, row_walk walk, unsigned end) {
    while (walk.bit < end)
        walk = walk_digit(rows, &walk);
    return walk;
}

typedef struct table_sum {
    const lane_layout *layout;
    const laid_table *table;
    const element (*weights)[KERNELS];
    const element *values;
    unsigned first_part, parts, piece_bits;
    piece_rows rows;
    /* For each part: the walk over the digits that all its pieces share, and the current piece's sums. */
    row_walk shared[CUBESUM_MAX_SLABS];
    element kernels[CUBESUM_MAX_SLABS][KERNELS];
} table_sum;

static piece_rows rows_of_piece(const table_sum *self, unsigned part, uint64_t piece) {
    piece_rows rows = self->rows;
    rows.first = row_map_at(lanes_row_map(self->layout, self->first_part + part, self->table),
                            piece << self->piece_bits);
    return rows;
}

static void walk_shared_digits(table_sum *self) {
    const row_point *point = &self->rows.claim->point;
    element one = point->field->one;
    row_map map = lanes_row_map(self->layout, 0, self->table);
    unsigned gap = variables_of(map.stride / map.run);
    self->rows.free_bits = (power_of_two(self->piece_bits) - RUN_ROWS) << gap | (RUN_ROWS - 1);
    for (unsigned part = 0; part < self->parts; part++) {
        piece_rows rows = rows_of_piece(self, part, 0);
        self->shared[part] =
            part > 0 && gap == 0
                ? self->shared[0]
                : walk_up_to(&rows, (row_walk){.own = {one, one}, .borrowing = one, .edge = one},
                             row_point_digit_start(point, self->piece_bits + gap));
    }
}

static element sum_lane(const table_sum *self, uint64_t lane, const element weights[KERNELS]) {
    const field_ops *field = self->layout->field;
    element total = element_zero();
    for (unsigned part = 0; part < self->parts; part++)
        total = field->add(
            total, field->mul(self->values[lanes_before_part(self->layout, self->first_part + part) + lane],
                              field->dot(weights, self->kernels[part], KERNELS)));
    return total;
}

/* One piece of every column, in every part. */
static element sum_piece(table_sum *self, uint64_t piece) {
    const field_ops *field = self->layout->field;
    const laid_table *table = self->table;
    unsigned lane_bits = self->layout->lane_bits;
    for (unsigned part = 0; part < self->parts; part++) {
        piece_rows rows = rows_of_piece(self, part, piece);
        row_walk end =
            walk_up_to(&rows, self->shared[part], (unsigned)max_u64(rows.claim->point.variables, RUN_BITS));
        self->kernels[part][KERNEL_OWN] = end.own.up_to_last;
        self->kernels[part][KERNEL_NEXT] = field->add(end.settled.up_to_last, end.edge);
    }

    element total = element_zero(), of_lane[KERNELS] = {0};
    uint64_t cell = table->first_cell + (piece << self->piece_bits);
    for (uint32_t index = 0; index < table->width; index++, cell += table->rows) {
        element eq = field->one;
        for (unsigned bit = self->piece_bits; bit < lane_bits; bit++)
            eq = field->mul(eq, weights_of_bit(field, self->rows.point[bit]).of[cell >> bit & 1]);
        for (unsigned kernel = 0; kernel < KERNELS; kernel++)
            of_lane[kernel] = field->add(of_lane[kernel], field->mul(eq, self->weights[index][kernel]));
        if (index + 1 == table->width || (cell + table->rows) >> lane_bits != cell >> lane_bits) {
            total = field->add(total, sum_lane(self, cell >> lane_bits, of_lane));
            memset(of_lane, 0, sizeof of_lane);
        }
    }
    return total;
}

element cell_weights_sum(const opening_claims *claims, const element *point, const element *values) {
    const lane_layout *layout = claims->layout;
    element total = element_zero();
    table_sum self = {layout, .values = values};
    for (size_t i = 0; i < layout->table_count; i++) {
        const laid_table *table = self.table = &layout->tables[i];
        const table_claim *claim = &claims->tables[i];
        if (!claim->is_made)
            continue;
        self.weights = (const element(*)[KERNELS])claims->weights + table->first_word_column;
        self.first_part = table->is_split ? 0 : layout->slabs;
        self.parts = table->is_split ? layout->slabs : 1;
        self.piece_bits = min_u32((unsigned)__builtin_ctzll(table->rows), layout->lane_bits);
        self.rows =
            (piece_rows){claim, point, .last = table->height - 1, .edge = claim_edge_row(claim, table)};
        walk_shared_digits(&self);
        for (uint64_t piece = 0; piece < table->rows >> self.piece_bits; piece++)
            total = layout->field->add(total, sum_piece(&self, piece));
    }
    return total;
}
