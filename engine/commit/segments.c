#include "segments.h"

/* The bits of a run's number are cut here into those of the two tables. */
static unsigned middle_bit(const row_point *point) {
    return row_point_digit_start(point, (RUN_BITS + (unsigned)max_u64(point->variables, RUN_BITS)) / 2);
}

static unsigned end_bit(const row_point *point) { return (unsigned)max_u64(point->variables, RUN_BITS); }

/* A skip in high order may take bits of both a run's number and the place. The table then has few runs. */
static uint64_t regular_runs(const table_claim *claim, uint64_t height) {
    if (row_point_digit_start(&claim->point, RUN_BITS) < RUN_BITS)
        return 0;
    return (height - (claim->next_count > 0 && claim->next == CUBESUM_NEXT_REPEAT)) / RUN_ROWS;
}

cubesum_status segments_find(segment_list *self, arena *memory, const opening_claims *claims,
                             cubesum_error *error) {
    *self = (segment_list){.factor_count = 1}; /* the factor 1, for the others */
    for (size_t i = 0; i < claims->layout->table_count; i++) {
        const table_claim *claim = &claims->tables[i];
        uint64_t height = claims->layout->tables[i].height;
        for (uint64_t run = 0; claim->is_made && run * RUN_ROWS < height;) {
            uint64_t regular = run ? 0 : regular_runs(claim, height);
            if (!ARENA_GROW(memory, self->items, self->count))
                return OUT_OF_MEMORY(error);
            segment added = {i,
                             run,
                             regular ? regular : run + 1,
                             regular > 0,
                             self->term_count,
                             claim->next_count > 0 ? BAND_TERMS : 1,
                             regular ? self->factor_count : 0};
            self->items[self->count++] = added;
            self->term_count += added.term_count;
            if (regular)
                self->factor_count += power_of_two(middle_bit(&claim->point) - RUN_BITS) +
                                      power_of_two(end_bit(&claim->point) - middle_bit(&claim->point));
            run = added.end_run;
        }
    }
    return CUBESUM_OK;
}

static void tabulate_kernels(const segment *self, const table_claim *claim, const laid_table *table,
                             element (*places)[RUN_ROWS]) {
    const row_point *point = &claim->point;
    uint64_t first = self->first_run * RUN_ROWS, count = min_u64(RUN_ROWS, table->height - first);
    for (uint64_t place = 0; place < count; place++)
        places[0][place] = row_point_weight(point, first + place);
    if (self->term_count == 1)
        return;
    places[1][0] = first > 0 ? row_point_weight(point, first - 1) : element_zero();
    memcpy(&places[1][1], places[0], (count - 1) * sizeof(element));
    uint64_t edge = claim_edge_row(claim, table) - first;
    if (edge < count)
        places[1][edge] = point->field->add(places[1][edge], row_point_weight(point, table->height - 1));
}

run_factors segment_tabulate(const segment *self, const opening_claims *claims, element *factors,
                             const element *uploaded, element (*places)[RUN_ROWS]) {
    const table_claim *claim = &claims->tables[self->table];
    const laid_table *table = &claims->layout->tables[self->table];
    const row_point *point = &claim->point;
    factors[0] = point->field->one;
    places += self->first_term;
    if (!self->is_regular) {
        tabulate_kernels(self, claim, table, places);
        return (run_factors){uploaded, .high = uploaded};
    }

    unsigned middle = middle_bit(point);
    size_t high = self->first_factor + power_of_two(middle - RUN_BITS);
    row_point_tabulate(point, places[0], 0, RUN_BITS);
    row_point_tabulate(point, factors + self->first_factor, RUN_BITS, middle);
    row_point_tabulate(point, factors + high, middle, end_bit(point));
    if (self->term_count > 1) {
        memcpy(&places[1][1], places[0], (RUN_ROWS - 1) * sizeof(element));
        places[2][0] = point->field->one;
    }
    bool wraps = claim->next == CUBESUM_NEXT_WRAP;
    return (run_factors){uploaded + self->first_factor, uploaded + high, middle - RUN_BITS,
                         .before_scale = places[0][RUN_ROWS - 1],
                         .before_first = wraps ? row_point_weight(point, table->height - 1) : element_zero()};
}
