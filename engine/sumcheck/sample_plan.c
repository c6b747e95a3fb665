#include "sample_plan.h"

static unsigned end_coset_of(const claim_plan *claim) { return claim->cosets + claim->coset_shift; }

static void want_until(sampled_column *wanted, unsigned end_coset) {
    wanted->end_coset = (uint8_t)max_u64(wanted->end_coset, end_coset);
}

static void mark_reads(sampled_column *columns, const trace_view *view, const claim_plan *claim) {
    const cubesum_program *program = claim->program;
    for (size_t i = 0; i < program->column_uses; i++) {
        input_use use = program->columns[i];
        want_until(&columns[use.is_next ? view->next_places[use.index] : use.index], end_coset_of(claim));
    }
    for (unsigned i = 0; program->has_selectors && i < SELECTOR_COUNT; i++)
        want_until(&columns[view->width + i], end_coset_of(claim));
    for (size_t i = 0; i < program->pattern_uses; i++)
        want_until(&columns[view->width + SELECTOR_COUNT + program->patterns[i].index], end_coset_of(claim));
}

cubesum_status sample_plan_make(sample_plan *self, arena *memory, const trace_view *view,
                                const claim_plan *claims, size_t claim_count, unsigned skip,
                                cubesum_error *error) {
    /* A program may read no column, and its store still has an address for each point. */
    uint32_t count =
        (uint32_t)max_u64(view->width + (view->has_selectors ? SELECTOR_COUNT + view->patterns.count : 0), 1);
    unsigned first_coset = 1, end_coset = 0;
    sampled_column *columns;
    ARENA_TRY(columns, memory, count, error);
    for (uint32_t i = 0; view->has_ext_columns && i < view->width; i++)
        columns[i].is_ext = view->types[i] == CUBESUM_EXT;
    for (const claim_plan *claim = claims; claim < claims + claim_count; claim++) {
        if (claim->cosets <= claim->first_coset)
            continue;
        first_coset = min_u32(first_coset, claim->first_coset + claim->coset_shift);
        end_coset = (unsigned)max_u64(end_coset, end_coset_of(claim));
        mark_reads(columns, view, claim);
    }
    const field_ops *field = view->trace->field;
    sample_store store = {.columns = columns,
                          .count = count,
                          .first_selector = view->width,
                          .points = end_coset ? (end_coset - first_coset) << skip : 0,
                          .word_bytes = (unsigned)field_value_bytes(field, false),
                          .value_bytes = (unsigned)field_value_bytes(field, view->has_ext_columns)};
    *self = (sample_plan){store, first_coset};
    return CUBESUM_OK;
}

size_t sample_plan_bytes(const sample_plan *self, uint64_t subcubes) {
    size_t bytes;
    subcubes = round_up(subcubes, power_of_two(sample_tile_bits(subcubes)));
    return __builtin_mul_overflow(subcubes, sample_subcube_bytes(&self->store), &bytes) ? SIZE_MAX : bytes;
}

uint64_t sample_plan_subcubes_within(const sample_plan *self, size_t bytes) {
    uint64_t subcubes = bytes / sample_subcube_bytes(&self->store);
    for (unsigned bits = MOST_TILE_BITS; bits >= FEWEST_TILE_BITS; bits--)
        if (subcubes >> bits)
            return subcubes >> bits << bits;
    return 0;
}
