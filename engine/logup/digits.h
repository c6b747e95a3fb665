/* The columns of binary digits by which a committed proof bounds some counts. They are a table's last source.
 * The bound on a bus keeps such a table short. */
#pragma once

#include "engine/statement/instance.h"
#include "engine/toolkit/cells.h"

typedef struct digits_plan {
    cells_plan *tables;
    size_t table_count;
} digits_plan;

cubesum_status digits_plan_make(digits_plan *self, planner *total, const instance *claimed,
                                const trace *traces, cubesum_error *error);

/* Collective. */
cubesum_status digits_write(cubesum_context *context, const digits_plan *plan, const instance *claimed,
                            cubesum_error *error);
