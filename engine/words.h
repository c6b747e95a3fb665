/* What the program needs to compare its ranks' files. This is not installed, and may change. */
#pragma once

#include "cubesum/context.h"
#include "fingerprint.h"

/* Collective. cubesum_comm_agree, which also fails unless all ranks give the same fingerprint. */
CUBESUM_API cubesum_status cubesum_internal_agree(cubesum_context *context, cubesum_status status,
                                                  uint64_t fingerprint, cubesum_error *error);

/* Collective. Adds up the ranks' words in place, modulo 2^64. It must follow an agreement. */
CUBESUM_API cubesum_status cubesum_internal_sum(cubesum_context *context, uint64_t *words, size_t count,
                                                cubesum_error *error);
