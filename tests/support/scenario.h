/* A whole session with its data and challenges, played by the library and by a naive prover. Both write a
 * trace: the sums; each round's polynomials at 0, 1, ..., and the sums after it; then the evaluations. */
#pragma once

#include "formula.h"
#include "team.h"

enum { MAX_SCENARIO_TABLES = 3, MAX_SCENARIO_COLUMNS = 20, MAX_SCENARIO_CLAIMS = 3, MAX_OUTPUTS = 3 };

typedef enum storage { IN_HOST_MEMORY, IN_DEVICE_MEMORY, BY_CALLBACK, STORAGE_COUNT } storage;

typedef struct scenario_column {
    cubesum_field field;
    cubesum_type type;
    cubesum_form form;
    storage storage;
    size_t offset, gap; /* bytes before the first value, and between values */
    cubesum_value *values;
} scenario_column;

typedef struct scenario_claim {
    formula outputs[MAX_OUTPUTS];
    size_t output_count;
    bool has_weights, has_eq;
    cubesum_value weights[MAX_OUTPUTS], eq[CUBESUM_MAX_VARIABLES], public_value;
    cubesum_program *program;
} scenario_claim;

typedef struct scenario_table {
    uint64_t height;
    unsigned variables, column_count, claim_count;
    scenario_column columns[MAX_SCENARIO_COLUMNS];
    scenario_claim claims[MAX_SCENARIO_CLAIMS];
} scenario_table;

typedef struct trace {
    cubesum_value values[4096];
    size_t count;
} trace;

typedef struct scenario {
    cubesum_field field;
    cubesum_order order;
    cubesum_alignment alignment;
    unsigned table_count, round_count;
    scenario_table tables[MAX_SCENARIO_TABLES];
    cubesum_value challenges[CUBESUM_MAX_VARIABLES];
    trace expected, played[MAX_TEAM];
} scenario;

/* Challenges, eq points, weights and storage are random; a test changes what it cares about. */
scenario *scenario_create(cubesum_field field, cubesum_order order);
void scenario_destroy(scenario *self);

/* `types` has a 'b' or an 'e' for each column. */
scenario_table *scenario_add_table(scenario *self, uint64_t height, unsigned extra_variables,
                                   const char *types);

/* A product of so many factors, or with 0 random outputs. */
scenario_claim *scenario_add_claim(scenario *self, scenario_table *table, unsigned factors, bool has_eq);

/* naive_prover.c: fills in `expected`. */
void scenario_solve(scenario *self);

/* player.c: every rank of the team must play the expected trace. */
void scenario_check(scenario *self, team *ranks);

/* Also with every rounds-per-pass setting, with and without tuned kernels and the host's tail. */
void scenario_check_all_tunings(scenario *self, team *ranks);

static inline void trace_add(trace *self, cubesum_value value) {
    if (self->count < COUNT_OF(self->values))
        self->values[self->count++] = value;
}
