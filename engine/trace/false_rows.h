/* Finding the first row on which some output of a program is not zero, and saying so. */
#pragma once

#include "engine/runtime/failure.h"
#include "reading.h"

/* Has each job raise its word for the rank's rows of a table. */
void false_rows_search(const reading *rows, size_t table, const claim_pass *jobs, size_t count);

/* Collective. CUBESUM_REJECTED, with that row and output. The constants are the host's. */
cubesum_status false_rows_report(reading *rows, size_t table, const cubesum_program *program,
                                 const element *constants, failure first, cubesum_error *error);

/* Both, as a job on one table. It points into itself, and so stays where it is made. */
typedef struct false_rows_plan {
    reader_plan table;
    reading_plan reading;
    const cubesum_program *program;
    size_t constants_at; /* a preset */
} false_rows_plan;

cubesum_status false_rows_plan_make(false_rows_plan *self, planner *total, const trace *table,
                                    const cubesum_program *program, cubesum_error *error);

/* Collective. CUBESUM_OK if there is no such row. */
cubesum_status false_rows_check(cubesum_context *context, const false_rows_plan *plan,
                                const cubesum_value *publics, cubesum_error *error);
