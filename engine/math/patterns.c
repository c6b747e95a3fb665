#include "patterns.h"

#include <string.h>

static uint32_t period_of(const pattern_spec *spec) { return spec->period ? spec->period : 1; }

size_t patterns_bytes(const table_patterns *self) {
    size_t bytes = self->count * sizeof(row_pattern);
    for (uint32_t i = 0; i < self->count; i++)
        bytes += (size_t)period_of(&self->items[i]) * PATTERN_SIDES * sizeof(element);
    return bytes;
}

static element index_element(const field_ops *field, uint64_t row) {
    return field->from_integer(row % field->info.modulus);
}

static element periodic_value(const field_ops *field, const pattern_spec *spec, uint64_t row) {
    return spec->period ? field->from_integer(spec->values[row % spec->period]) : element_zero();
}

static void set_values(const table_patterns *self, row_pattern *list, uint64_t row) {
    uint64_t next_row = row + 1 < self->height ? row + 1 : self->next == CUBESUM_NEXT_WRAP ? 0 : row;
    for (uint32_t i = 0; i < self->count; i++) {
        const pattern_spec *spec = &self->items[i];
        list[i].at = spec->is_row_index ? index_element(self->field, row)
                                        : periodic_value(self->field, spec, spec->is_next ? next_row : row);
    }
}

void patterns_on_row(const table_patterns *self, element selectors[SELECTOR_COUNT], row_pattern *list,
                     uint64_t row) {
    bool is_last = row == self->height - 1;
    selectors[CUBESUM_IS_FIRST] = self->field->from_integer(row == 0);
    selectors[CUBESUM_IS_LAST] = self->field->from_integer(is_last);
    selectors[CUBESUM_IS_TRANSITION] = self->field->from_integer(!is_last);
    set_values(self, list, row);
}

static element *entry_of(row_pattern *block, uint32_t index, uint64_t row, unsigned side) {
    return (element *)pattern_entry(block, index, row, side);
}

void patterns_start(const table_patterns *self, row_pattern *block) {
    uint32_t first = self->count * (uint32_t)(sizeof *block / sizeof(element));
    for (uint32_t i = 0; i < self->count; first += block[i++].period * PATTERN_SIDES) {
        const pattern_spec *spec = &self->items[i];
        block[i] = (row_pattern){.slopes[BEFORE_LAST] = self->field->from_integer(spec->is_row_index),
                                 .period = period_of(spec),
                                 .first_entry = first,
                                 .has_slopes = spec->is_row_index};
        for (uint32_t row = 0; row < block[i].period; row++) {
            *entry_of(block, i, row, BEFORE_LAST) = periodic_value(self->field, spec, row + spec->is_next);
            *entry_of(block, i, row, AFTER_LAST) = element_zero();
        }
    }
    set_values(self, block, self->height - 1);
}

/* Binding `bits` of a table's unbound `variables`, whose values have these weights. Those add up to 1. */
typedef struct pattern_fold {
    const field_ops *field;
    cubesum_order order;
    unsigned variables, bits;
    uint64_t last_row;
    const element *weights;
} pattern_fold;

typedef struct folder {
    const pattern_fold *how;
    row_pattern *block;
    uint32_t index;
} folder;

static element value_on_side(const folder *self, uint64_t row, unsigned side) {
    const field_ops *field = self->how->field;
    const row_pattern *pattern = &self->block[self->index];
    element entry = *entry_of(self->block, self->index, row, side);
    return pattern->has_slopes
               ? field->add(entry, field->mul(pattern->slopes[side], index_element(field, row)))
               : entry;
}

static uint64_t row_of_vertex(const pattern_fold *how, uint64_t subcube, unsigned vertex) {
    return how->order == CUBESUM_LOW ? subcube << how->bits | vertex
                                     : (uint64_t)vertex << (how->variables - how->bits) | subcube;
}

/* In high order a subcube has vertices on both sides of the last row. */
static unsigned side_of_vertex(const pattern_fold *how, unsigned subcube_side, unsigned vertex) {
    uint64_t last_vertex = how->last_row >> (how->variables - how->bits);
    return how->order == CUBESUM_LOW || vertex == last_vertex ? subcube_side : vertex > last_vertex;
}

static element folded_at(const folder *self) {
    const pattern_fold *how = self->how;
    uint64_t subcube = how->order == CUBESUM_LOW ? how->last_row >> how->bits
                                                 : how->last_row % power_of_two(how->variables - how->bits);
    element values[1 << MAX_FOLD_BITS];
    for (unsigned vertex = 0; vertex < 1u << how->bits; vertex++) {
        uint64_t row = row_of_vertex(how, subcube, vertex);
        values[vertex] = row == how->last_row ? self->block[self->index].at
                                              : value_on_side(self, row, row > how->last_row);
    }
    return how->field->dot(values, how->weights, power_of_two(how->bits));
}

static element folded_entry(const folder *self, uint64_t subcube, unsigned side) {
    const pattern_fold *how = self->how;
    element values[1 << MAX_FOLD_BITS];
    for (unsigned vertex = 0; vertex < 1u << how->bits; vertex++)
        values[vertex] =
            value_on_side(self, row_of_vertex(how, subcube, vertex), side_of_vertex(how, side, vertex));
    return how->field->dot(values, how->weights, power_of_two(how->bits));
}

static element folded_slope(const folder *self, unsigned side) {
    const pattern_fold *how = self->how;
    element slopes[1 << MAX_FOLD_BITS];
    for (unsigned vertex = 0; vertex < 1u << how->bits; vertex++)
        slopes[vertex] = self->block[self->index].slopes[side_of_vertex(how, side, vertex)];
    return how->field->mul(how->field->dot(slopes, how->weights, power_of_two(how->bits)),
                           how->field->from_integer(how->order == CUBESUM_LOW ? power_of_two(how->bits) : 1));
}

/* In place, as no entry is made from an earlier one. A pattern with slopes has a single entry, that of row 0.
 */
static void fold_pattern(const folder *self) {
    const pattern_fold *how = self->how;
    row_pattern folded = self->block[self->index];
    folded.at = folded_at(self);
    folded.period = (uint32_t)(how->order == CUBESUM_LOW
                                   ? max_u64(folded.period >> how->bits, 1)
                                   : min_u64(folded.period, power_of_two(how->variables - how->bits)));
    for (unsigned side = 0; side < PATTERN_SIDES; side++)
        folded.slopes[side] = folded_slope(self, side);
    for (uint32_t row = 0; row < folded.period; row++) {
        element sides[] = {folded_entry(self, row, BEFORE_LAST), folded_entry(self, row, AFTER_LAST)};
        memcpy(entry_of(self->block, self->index, row, 0), sides, sizeof sides);
    }
    self->block[self->index] = folded;
}

void patterns_bind_skip(row_pattern *block, uint32_t count, const hypercube *cube, const element *weights,
                        unsigned skip) {
    for (uint32_t i = 0; i < count; i++) {
        pattern_fold how = {
            cube->field, cube->order, cube->variables - cube->bound, skip, hypercube_last_row(cube), weights};
        fold_pattern(&(folder){&how, block, i});
    }
}

void patterns_bind(row_pattern *block, uint32_t count, const hypercube *cube, element challenge) {
    if (count > 0)
        patterns_bind_skip(block, count, cube, weights_of_bit(cube->field, challenge).of, 1);
}
