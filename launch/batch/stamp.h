/* Telling whether a statement's inputs are still those of an earlier proof, without reading its tables. */
#pragma once

#include "launch/read/statement_file.h"

/* A hash of the statement, its files' identities, its key, the floor of soundness and the program's version.
 * It guards against mistakes only, and is never 0. Call it before any row is read. */
uint64_t stamp_of(const statement_file *input, uint64_t min_bits);
