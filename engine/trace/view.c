#include "view.h"

cubesum_status view_start(trace_view *self, const planner *for_rank, const trace *rows, unsigned variables,
                          cubesum_error *error) {
    shard part = rows->shard;
    part.variables = variables;
    part = shard_on_rank(part, for_rank->machine.rank, for_rank->machine.ranks);
    *self = (trace_view){.trace = rows,
                         .shard = part,
                         .row_bytes = rows->row_bytes,
                         .patterns = {rows->field, part.height, .next = rows->next},
                         .memory = for_rank->memory};
    self->next_places = ARENA_ARRAY(for_rank->memory, uint32_t, rows->column_count);
    ARENA_TRY(self->types, for_rank->memory, (size_t)2 * rows->column_count, error);
    FOR_EACH_SOURCE(source, rows) {
        self->has_ext_columns |= source->type == CUBESUM_EXT;
        for (size_t i = 0; i < source->columns; i++)
            self->types[self->width++] = source->type;
    }
    return CUBESUM_OK;
}

static bool are_same(const pattern_spec *a, const pattern_spec *b) {
    return a->is_row_index == b->is_row_index && a->is_next == b->is_next && a->period == b->period &&
           (!a->values || memcmp(a->values, b->values, a->period * sizeof *a->values) == 0);
}

static cubesum_status add_pattern(trace_view *self, const pattern_use *use, cubesum_error *error) {
    table_patterns *all = &self->patterns;
    while (all->count <= use->index) {
        if (!ARENA_GROW(self->memory, all->items, all->count))
            return OUT_OF_MEMORY(error);
        all->items[all->count++] = (pattern_spec){0};
    }
    pattern_spec *known = &all->items[use->index];
    if ((known->values || known->is_row_index) && !are_same(known, &use->spec))
        return INVALID(error, "the table's programs read periodic columns, and are not of one builder");
    *known = use->spec;
    return CUBESUM_OK;
}

cubesum_status view_add_program(trace_view *self, const cubesum_program *program, cubesum_error *error) {
    REQUIRE(program, error);
    if (program->field != self->trace->field)
        return INVALID(error, "the program is for %s, and the session for %s", program->field->info.name,
                       self->trace->field->info.name);
    for (size_t i = 0; i < program->column_uses; i++) {
        const input_use *use = &program->columns[i];
        if (use->index >= self->width)
            return INVALID(error, "the program reads column %u, and the table has %u", use->index,
                           self->width);
        if (use->type != self->types[use->index])
            return INVALID(error, "column %u is base in one of program and table, and ext in the other",
                           use->index);
    }
    for (size_t i = 0; i < program->pattern_uses; i++)
        CUBESUM_TRY(add_pattern(self, &program->patterns[i], error));
    program_mark_next(self->next_places, program);
    self->has_selectors |= program->has_selectors;
    return CUBESUM_OK;
}

void view_add_all_next_rows(trace_view *self) { program_mark_all_next(self->next_places, self->width); }

void view_finish(trace_view *self) {
    self->next_count = program_place_next(self->next_places, self->width);
    for (uint32_t i = 0; i < self->trace->column_count; i++) {
        if (!self->next_places[i])
            continue;
        self->types[self->width++] = self->types[i];
        self->row_bytes += field_value_bytes(self->trace->field, self->types[i] == CUBESUM_EXT);
    }
}

cubesum_status view_for_program(trace_view *self, const planner *for_rank, const trace *rows,
                                const cubesum_program *program, cubesum_error *error) {
    CUBESUM_TRY(view_start(self, for_rank, rows, rows->shard.variables, error));
    if (program)
        CUBESUM_TRY(view_add_program(self, program, error));
    view_finish(self);
    return CUBESUM_OK;
}

static void place(selector_set *set, cubesum_selector selector, shard folded, uint64_t row,
                  selector_values values) {
    set->values[selector] = values;
    set->rows_before[selector] = shard_rows_below(folded, row);
    set->rows_through[selector] = shard_rows_below(folded, row + 1);
}

selector_set view_selectors(const trace_view *self, const hypercube *cube, shard folded,
                            const row_pattern *patterns) {
    _Static_assert(LAST_ROW_SELECTOR == (int)CUBESUM_IS_LAST,
                   "the kernels find the last row by its selector");
    selector_set set = {.copy_bits = (cube->height - trace_distinct_rows(self->trace)) >> cube->bound,
                        .patterns = patterns,
                        .window = {0, 1, 1},
                        .map = folded.map};
    uint64_t last_row = hypercube_last_row(cube) & ~set.copy_bits;
    bool is_low = cube->order == CUBESUM_LOW;
    element before = is_low ? cube->field->one : cube->field->add(cube->below_last, cube->last);
    place(&set, CUBESUM_IS_FIRST, folded, 0, (selector_values){.at = cube->first});
    place(&set, CUBESUM_IS_LAST, folded, last_row, (selector_values){.at = cube->last});
    place(&set, CUBESUM_IS_TRANSITION, folded, last_row,
          (selector_values){before, cube->below_last, is_low ? element_zero() : cube->below_last});
    return set;
}

size_t view_dense_columns(const trace_view *self, column *list, const char *buffer, uint32_t first,
                          uint32_t count, uint64_t rows) {
    size_t used = 0;
    for (uint32_t i = first; i < first + count; i++) {
        bool is_ext = self->types[i] == CUBESUM_EXT;
        size_t bytes = field_value_bytes(self->trace->field, is_ext);
        if (list)
            *list++ = (column){buffer + used, bytes, is_ext, is_ext, false};
        used = add_bytes(used, round_up(rows * bytes, sizeof(element)));
    }
    return used;
}
