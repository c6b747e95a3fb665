/* Working out a selector or a pattern on a row. */
#pragma once

#include "kernels/field/field.h"
#include "kernels/selectors.h"

INLINE ext pattern_at(const selector_set *set, uint32_t index, uint64_t row) {
    const row_pattern *pattern = &set->patterns[index];
    unsigned side = row >= set->rows_before[LAST_ROW_SELECTOR];
    if (side == AFTER_LAST && row < set->rows_through[LAST_ROW_SELECTOR])
        return pattern->at;
    uint64_t in_table = row_map_at(set->map, row_map_at(set->window, row));
    ext entry = *pattern_entry(set->patterns, index, in_table, side);
    if (!pattern->has_slopes)
        return entry;
    return ext_add(entry, ext_scale(pattern->slopes[side], fp_from_canonical((fp)(in_table % FP_MODULUS))));
}

INLINE ext selector_at(const selector_set *set, unsigned selector, uint64_t row) {
    return selector < SELECTOR_COUNT ? *selector_address(set, selector, row)
                                     : pattern_at(set, selector - SELECTOR_COUNT, row);
}
