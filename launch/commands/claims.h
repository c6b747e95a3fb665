/* What the commands ask of a statement's claims, and say of them. */
#pragma once

#include "launch/job/job.h"

static inline bool is_committed(const cubesum_proof *proof) { return proof->heights != NULL; }

/* The floor of soundness that the options ask for. */
cubesum_status claims_set_floor(const statement_file *input, const options *chosen, cubesum_error *error);

/* Reads the statement, with that floor, and gives its soundness. */
cubesum_status claims_read(job *self, double *soundness_bits, cubesum_error *error);

/* Puts the statement's name before a false claim, or before bad input that names no file of its own. */
cubesum_status claims_blame_statement(const statement_file *input, cubesum_status status,
                                      cubesum_error *error);

/* Collective. The outcome of work on the tables: compare_after_work's, with that name. */
cubesum_status claims_after_work(cubesum_comm *comm, const statement_file *input, cubesum_status status,
                                 cubesum_error *error);

/* Ends a line with those that are not 0. */
void claims_print_counts(size_t sums, size_t constraints, size_t lookups);

void claims_print_height(const file_table *table);
json_t *claims_heights_as_json(const file_table *tables, size_t count);

/* A proof that is right, and the tables that it speaks of. */
typedef struct proved_claims {
    const cubesum_proof *proof;
    const file_table *tables;
    size_t table_count;
    double soundness_bits;
} proved_claims;

/* Rounded down to a tenth of a bit. */
static inline double claims_soundness(const proved_claims *claims) {
    return (unsigned)(10 * claims->soundness_bits) / 10.0;
}

/* Each table's height and claims, what a committed proof is bound to, and the soundness. The height shows a
 * raw file of the wrong word size. */
void claims_print(const proved_claims *claims);
json_t *claims_as_json(const proved_claims *claims);
