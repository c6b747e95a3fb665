#include "selectors.h"

void selectors_bind(const field_ops *field, selector_state *state, cubesum_order order, bool last_row_bit,
                    element challenge) {
    element at_zero = field->sub(field->one, challenge), own = last_row_bit ? challenge : at_zero;
    /* The highest bit in which two indices differ says which is lower. */
    if (order == CUBESUM_LOW)
        state->below_last = field->mul(state->below_last, own);
    if (last_row_bit)
        state->below_last =
            field->add(state->below_last, order == CUBESUM_LOW ? at_zero : field->mul(state->last, at_zero));
    state->first = field->mul(state->first, at_zero);
    state->last = field->mul(state->last, own);
}

static void place(selector_set *set, cubesum_selector selector, share folded, uint64_t row,
                  selector_values values) {
    set->values[selector] = values;
    set->rows_before[selector] = share_rows_below(folded, row);
    set->rows_through[selector] = share_rows_below(folded, row + 1);
}

void selectors_on_rows(const field_ops *field, selector_set *set, const selector_state *state, share folded,
                       uint64_t height, unsigned bound) {
    bool is_low = folded.order == CUBESUM_LOW;
    uint64_t last_row = is_low ? (height - 1) >> bound : (height - 1) % power_of_two(folded.variables);
    place(set, CUBESUM_IS_FIRST, folded, 0, (selector_values){.at = state->first});
    place(set, CUBESUM_IS_LAST, folded, last_row, (selector_values){.at = state->last});
    place(set, CUBESUM_IS_TRANSITION, folded, last_row,
          (selector_values){is_low ? field->one : field->add(state->below_last, state->last),
                            state->below_last, is_low ? element_zero() : state->below_last});
}
