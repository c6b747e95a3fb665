/* Which lookup each counted column balances. */
#pragma once

#include "system.h"

/* Marks those lookups and their buses, once all of the system's columns have their marks. Fails unless every
 * such bus can be counted before any counted column is filled. */
cubesum_status counted_resolve(constraint_system *system, cubesum_error *error);
