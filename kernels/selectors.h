/* The inputs that are never stored, folded or not: the selectors, and the patterns, which are the row index
 * and the periodic columns. Bytecode numbers the patterns after the selectors. */
#pragma once

#include "bytecode.h"
#include "field/element.h"
#include "rows.h"

/* A selector has one value before some row, one on it, and one after. */
typedef struct selector_values {
    element before, at, after;
} selector_values;

enum { BEFORE_LAST, AFTER_LAST, PATTERN_SIDES };

/* A pattern is `at` on the last real row. On any other it is an entry, plus a slope times the row's number in
 * the whole table, both of that row's side. */
typedef struct row_pattern {
    element at, slopes[PATTERN_SIDES];
    uint32_t period;      /* of the entries, a power of two */
    uint32_t first_entry; /* in elements from the start of the list */
    bool has_slopes;
} row_pattern;

static_assert(sizeof(row_pattern) % sizeof(element) == 0, "the entries follow the list");

INLINE const element *pattern_entry(const row_pattern *list, uint32_t index, uint64_t row, unsigned side) {
    return (const element *)list + list[index].first_entry +
           (row & (list[index].period - 1)) * PATTERN_SIDES + side;
}

/* CUBESUM_IS_LAST, whose row parts the sides. */
enum { LAST_ROW_SELECTOR = 1 };

typedef struct selector_set {
    selector_values values[SELECTOR_COUNT];
    uint64_t rows_before[SELECTOR_COUNT],
        rows_through[SELECTOR_COUNT]; /* equal if another rank has the row */
    uint64_t copy_bits;               /* of a row's number, which the selectors ignore: the table repeats */
    const row_pattern *patterns;
    row_map window, map; /* from a row to one of the rank, and from that to one of the table */
} selector_set;

INLINE const element *selector_address(const selector_set *set, unsigned selector, uint64_t row) {
    const selector_values *values = &set->values[selector];
    row &= ~set->copy_bits;
    return row < set->rows_before[selector]    ? &values->before
           : row < set->rows_through[selector] ? &values->at
                                               : &values->after;
}

/* Whether it is known to have one value from the first of these rows to the last. */
INLINE bool selector_is_flat(const selector_set *set, unsigned selector, uint64_t first, uint64_t last) {
    return selector < SELECTOR_COUNT && !set->copy_bits &&
           selector_address(set, selector, first) == selector_address(set, selector, last);
}
