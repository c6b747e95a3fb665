/* The digest that ties a proof to its data: that of the caller's commitment, or else of the tables. */
#pragma once

#include "cubesum/proof.h"
#include "merkle.h"

typedef struct binding_plan {
    const cubesum_data *data;
    merkle_plan *tables;
    size_t table_count, gathered_words;
} binding_plan;

cubesum_status binding_plan_make(binding_plan *self, planner *total, const cubesum_data *data,
                                 const trace *tables, size_t count, cubesum_error *error);

/* Collective. */
cubesum_status binding_find(cubesum_context *context, const binding_plan *plan, digest *binding,
                            cubesum_error *error);
