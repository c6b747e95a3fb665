/* An AIR's graph of nodes as the expressions of a statement's table. */
#pragma once

#include "json.h"

/* Adds `let`, `zero` and `lookups` to the table. The library has accepted the AIR. */
void openvm_text_add_claims(json_t *table, const cubesum_openvm_air *air, size_t id);
