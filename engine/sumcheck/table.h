/* One of a session's tables while its variables are bound, and the jobs that the kernels get for its steps.
 */
#pragma once

#include "driver.h"
#include "engine/trace/reading.h"
#include "table_plan.h"

/* Where a plan's offsets lead at one location. */
typedef struct location_memory {
    char *buffers;
    const char *presets;
    void *scratch;
    uint64_t scratch_bytes;
} location_memory;

/* What the tables of a session share. */
typedef struct table_tools {
    reading reading;
    round_driver driver;
    location_memory memory[LOCATIONS];
    claim_tools claims;
    bool has_tensor_cores;
} table_tools;

typedef struct table_prover {
    const table_plan *plan;
    table_tools *tools;
    const reader *reader;
    claim_prover *claims;
    hypercube cube;
    row_pattern *patterns; /* the host's, folded as far as the cube is bound */
    claim_pass *jobs;      /* space for each term of each claim, and for each claim */
    element weights[1 << MAX_FOLD_BITS];
} table_prover;

/* Starts with the first four members. `inputs` go by the claims' numbers. */
cubesum_status table_open(table_prover *self, arena *memory, const claim_inputs *inputs,
                          cubesum_error *error);

/* The columns that a step reads, from its stored fold or NULL. */
column_set table_columns(const table_prover *self, const step *due, const element *stored);

/* Sets a pass's fold: by `bits` of the bound variables from number `first` on, of these rows. */
void table_set_fold(const table_prover *self, table_pass *pass, element *weights, shard rows, unsigned first,
                    unsigned bits);

/* A step's pass. A streamed step's still lacks its weights, and a skip's its claims. */
table_pass table_step_pass(table_prover *self, const round_job *job);

/* The points that a claim need not sum in a step. */
known_points table_known_points(const table_prover *self, const claim_prover *claim, const step *due);

/* The part of a claim, or of one of its terms, in such a pass. */
claim_pass table_claim_job(const table_prover *self, const claim_prover *claim, const step *due,
                           const bytecode *code, uint64_t *sums);

void table_take_sums(table_prover *self, const step *done, const uint64_t *totals);

/* False if a zerocheck's sum is not what it must be. */
bool table_open_round(table_prover *self, const element *stored);

/* After the driver has. */
void table_bind(table_prover *self, element challenge);

/* diagnose.c. Collective, and the end of the tables' rounds. CUBESUM_REJECTED, with the first row that fails
 * a zerocheck, if there is one. */
cubesum_status diagnose_zerochecks(table_prover *tables, size_t table_count, size_t claim_count,
                                   cubesum_error *error);
