/* What a benchmark can time. All but a statement take the only table, whose sources have one column each, and
 * do not use its claims. */
#pragma once

#include "setup.h"

typedef struct subject {
    const phase *const *phases; /* that it is planned by */
    /* These two are collective. */
    cubesum_status (*prove)(const bench_setup *job, bench_output *made, cubesum_error *error);
    cubesum_status (*verify)(const bench_setup *job, const bench_output *made, cubesum_error *error);
    /* May be NULL. Turns the column into values, outside the timing. */
    cubesum_status (*summarise)(const bench_setup *job, bench_output *made, cubesum_error *error);
} subject;

extern const subject statement_subject, fractions_subject, ntt_subject, reduce_subject;

static inline const trace *only_table(const bench_setup *job) { return job->plan.inputs.traces; }

static inline cubesum_matrix only_matrix(const bench_setup *job) {
    const trace *table = only_table(job);
    return (cubesum_matrix){sizeof(cubesum_matrix), table->field->id, table->shard.order,
                            table->shard.height,    table->sources,   table->source_count};
}
