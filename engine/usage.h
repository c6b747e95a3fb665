/* What the program needs to tell what a job took. This is not installed, and may change. */
#pragma once

#include "cubesum/context.h"

typedef enum cubesum_phase {
    CUBESUM_LOAD,
    CUBESUM_BIND,
    CUBESUM_PROVE,
    CUBESUM_CHECK,
    CUBESUM_PHASES
} cubesum_phase;

/* What a rank has taken. Memory is the most that it held at once. */
typedef struct cubesum_usage {
    uint64_t memory_bytes, streamed_bytes, collectives, collective_bytes;
} cubesum_usage;

/* Gives the usage since the last call, and starts to count anew. */
CUBESUM_API cubesum_usage cubesum_internal_take_usage(cubesum_context *context);

/* For memory of the caller's that the limit covers too. */
CUBESUM_API void cubesum_internal_count_as_held(cubesum_context *context, size_t bytes);

/* This rank's time in that phase of its last cubesum_prove. */
CUBESUM_API double cubesum_internal_phase_ms(const cubesum_context *context, cubesum_phase phase);
