/* The row index and the periodic columns, which are never stored: on each side of the last real row, any fold
 * of one is a periodic table plus a multiple of the row's number. */
#pragma once

#include "hypercube.h"
#include "kernels/selectors.h"

/* Zeroed, it is 0 on every row. */
typedef struct pattern_spec {
    const char *name;       /* may be NULL */
    const uint64_t *values; /* of a periodic column */
    uint32_t period;
    bool is_next, is_row_index;
} pattern_spec;

typedef struct table_patterns {
    const field_ops *field;
    uint64_t height;
    cubesum_next next;
    pattern_spec *items;
    uint32_t count;
} table_patterns;

/* Of the block that holds their list, and then their entries. */
size_t patterns_bytes(const table_patterns *self);

/* Fills that block with the unfolded ones. */
void patterns_start(const table_patterns *self, row_pattern *block);

/* Gives all that a program reads on a real row beside its columns: the selectors, and each pattern's `at`. */
void patterns_on_row(const table_patterns *self, element selectors[SELECTOR_COUNT], row_pattern *list,
                     uint64_t row);

/* Each folds that block as its namesake binds the table's hypercube, and comes before that. */
void patterns_bind(row_pattern *block, uint32_t count, const hypercube *cube, element challenge);
void patterns_bind_skip(row_pattern *block, uint32_t count, const hypercube *cube, const element *weights,
                        unsigned skip);
