/* The three selectors in closed form, while a table's variables are bound one by one. */
#pragma once

#include "cubesum/expression.h"
#include "kernels/field/ops.h"
#include "share.h"

/* Weights, over the bound bits alone, of row 0's index, the last row's, and all that are lower than that. */
typedef struct selector_state {
    element first, last, below_last;
} selector_state;

static inline selector_state selectors_start(const field_ops *field) {
    return (selector_state){field->one, field->one, element_zero()};
}

/* `last_row_bit` is the bit that is being bound, of the last row's index. */
void selectors_bind(const field_ops *field, selector_state *state, cubesum_order order, bool last_row_bit,
                    element challenge);

/* On a rank's rows of a table of `height`, once that is folded by the bound variables. */
void selectors_on_rows(const field_ops *field, selector_set *set, const selector_state *state, share folded,
                       uint64_t height, unsigned bound);

/* Once all variables are bound. */
static inline void selectors_at_end(element values[SELECTOR_COUNT], const selector_state *state) {
    values[CUBESUM_IS_FIRST] = state->first;
    values[CUBESUM_IS_LAST] = state->last;
    values[CUBESUM_IS_TRANSITION] = state->below_last;
}
