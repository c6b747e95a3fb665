/* An all-to-all and an allgather whose every byte can be checked. */
#pragma once

#include "team.h"

/* A rank_work. `longest` points to a size_t: rank 0 sends so many bytes to rank 1, and the other parcels are
 * shorter or empty. It fails if a byte is wrong, or if the traffic is not what a plan says. */
cubesum_status exchange_ragged_parcels(cubesum_context *context, void *longest, cubesum_error *error);

/* The same for a gather of blocks of so many bytes. */
cubesum_status gather_blocks(cubesum_context *context, void *block_bytes, cubesum_error *error);
