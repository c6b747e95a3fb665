/* One run of NVRTC, which is loaded by the first. Any number of threads may compile at once. */
#pragma once

#include "cubesum/status.h"
#include "cubin.h"
#include "kernels/merkle.h"

#include <stdatomic.h>

/* A digest of all that decides what compiler_run makes. It does not load NVRTC. False if hashing failed. */
bool compiler_key(digest *key, int architecture, const char *source);

/* Gives up early once `is_cancelled` is set, which must then stay set. */
cubesum_status compiler_run(cubin *made, int architecture, const char *source, atomic_bool *is_cancelled,
                            cubesum_error *error);
