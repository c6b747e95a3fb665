/* Zerochecks for scenarios. Each constraint gets a new column, whose values make it hold. */
#pragma once

#include "scenario.h"

cubesum_value value_on_row(const scenario *self, const scenario_table *table, const scenario_claim *claim,
                           const formula *value, uint64_t row);

/* Adds an output that says: the new column, on this row or the next, equals `value`. If `may_select`, it
 * may say so under a selector, which adds 1 to the degree. */
void claim_require(scenario *self, scenario_table *table, scenario_claim *claim, formula value,
                   bool may_select);

/* A zerocheck of exactly this degree. The table has a column already. */
scenario_claim *scenario_add_zerocheck(scenario *self, scenario_table *table, unsigned outputs, unsigned lets,
                                       unsigned degree);

/* One output that needs 70 values at once, in whatever order it is computed. */
void scenario_add_many_live_values(scenario *self, scenario_table *table, bool is_zero);

/* A zerocheck that reads each column's next row on every row, and the selectors. */
void scenario_add_next_row_claim(scenario *self, scenario_table *table);
