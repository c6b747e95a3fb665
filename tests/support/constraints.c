#include "constraints.h"

cubesum_value value_on_row(const scenario *self, const scenario_table *table, const scenario_claim *claim,
                           const formula *value, uint64_t row) {
    cubesum_value columns[MAX_SCENARIO_COLUMNS], next[MAX_SCENARIO_COLUMNS], selectors[SELECTOR_COUNT],
        lets[MAX_LETS];
    scenario_read_row(table, columns, next, selectors, row);
    formula_inputs inputs = {columns, next, selectors, lets, claim->public_value};
    claim_evaluate_lets(claim, lets, self->field, &inputs);
    return formula_value(value, self->field, &inputs);
}

void claim_require(scenario *self, scenario_table *table, scenario_claim *claim, formula value,
                   bool may_select) {
    bool is_selected = may_select && random_below(2);
    cubesum_selector selector = (cubesum_selector)random_below(SELECTOR_COUNT);
    /* Where the last row repeats, it follows two rows, and any selector leaves out one of them. */
    bool is_next = (is_selected || table->next == CUBESUM_NEXT_WRAP) && random_below(3) == 0;
    scenario_column *defined = scenario_add_column(self, table, CUBESUM_BASE);
    for (uint64_t row = 0; row < table->height; row++) {
        if (is_selected && !scenario_selects(table, selector, row))
            continue;
        cubesum_value *cell = &defined->values[is_next ? scenario_next_row(table, row) : row];
        *cell = value_on_row(self, table, claim, &value, row);
        if (!is_base_value(*cell))
            defined->type = CUBESUM_EXT;
    }
    formula output = formula_join(value, TERM_SUB,
                                  formula_leaf(is_next ? TERM_NEXT : TERM_COLUMN, table->column_count - 1));
    claim_add_output(self, claim,
                     is_selected ? formula_join(formula_leaf(TERM_SELECTOR, selector), TERM_MUL, output)
                                 : output);
}

scenario_claim *scenario_add_zerocheck(scenario *self, scenario_table *table, unsigned outputs, unsigned lets,
                                       unsigned degree) {
    scenario_claim *claim = scenario_start_claim(self, table, true);
    claim->is_zero = true;
    vocabulary words = {self->field, table->column_count, random_below(4), claim->lets, 0};
    for (; words.let_count < lets; words.let_count++)
        claim_add_let(claim, formula_random(&words, 2, (degree + 1) / 2));
    for (uint64_t i = 0, highest = random_below(outputs); i < outputs; i++) {
        words.columns = table->column_count;
        formula value = i == highest ? formula_of_degree(&words, degree) : formula_random(&words, 3, degree);
        claim_require(self, table, claim, value, degree > 1 && value.degree < degree);
    }
    scenario_finish_claim(self, table, claim);
    return claim;
}

/* All the products are needed for their total, and each once more after it. */
void scenario_add_many_live_values(scenario *self, scenario_table *table, bool is_zero) {
    enum { LIVE = 70 };

    scenario_claim *claim = scenario_start_claim(self, table, true);
    claim->is_zero = is_zero;
    vocabulary words = {.field = self->field, .columns = table->column_count, .has_row_order = true};
    formula total = formula_leaf(TERM_NUMBER, 1), result = total;
    for (unsigned i = 0; i < LIVE; i++)
        claim_add_let(claim, formula_of_degree(&words, 2));
    for (unsigned i = 0; i < LIVE; i++)
        total = claim_add_let(claim, formula_join(total, TERM_ADD, formula_let(claim->lets, i)));
    for (unsigned i = 0; i < LIVE; i++) {
        formula factor = formula_join(total, TERM_SUB, formula_leaf(TERM_NUMBER, i));
        result =
            claim_add_let(claim, formula_join(result, TERM_ADD,
                                              formula_join(factor, TERM_MUL, formula_let(claim->lets, i))));
    }
    if (is_zero)
        claim_require(self, table, claim, result, true);
    else
        claim_add_output(self, claim, result);
    scenario_finish_claim(self, table, claim);
}

void scenario_add_next_row_claim(scenario *self, scenario_table *table) {
    scenario_claim *claim = scenario_start_claim(self, table, true);
    claim->is_zero = true;
    for (unsigned i = 0, columns = table->column_count; i < columns; i++) {
        formula step = formula_join(formula_leaf(TERM_NEXT, i), TERM_MUL,
                                    formula_leaf(TERM_COLUMN, random_below(columns)));
        claim_require(self, table, claim,
                      formula_join(step, TERM_ADD, formula_leaf(TERM_SELECTOR, i % SELECTOR_COUNT)), false);
    }
    scenario_finish_claim(self, table, claim);
}
