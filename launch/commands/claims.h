/* What the commands ask of a statement's claims, and say of them. */
#pragma once

#include "launch/options.h"
#include "launch/read/statement_file.h"

/* Sets the floor that the options ask for. Gives the statement's soundness, rounded down to a tenth of a bit.
 */
cubesum_status settle_soundness(double *bits, const statement_file *input, const options *chosen,
                                cubesum_error *error);

/* Puts the statement's name before a false claim, or before bad input that names no file of its own. */
cubesum_status blame_statement(const statement_file *input, cubesum_status status, cubesum_error *error);

/* Each table's height and claims, and the soundness. The height shows a raw file of the wrong word size. */
void print_claims(const statement_file *input, const cubesum_proof *proof, double soundness_bits);
