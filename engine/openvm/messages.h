/* A proof while it is written. Each message goes to its place there, and into the transcript. */
#pragma once

#include "engine/math/transcript.h"
#include "segment.h"

enum { GKR_ROUND_VALUES = 3 };

/* It lies in its own memory. */
typedef struct openvm_proof {
    cubesum_openvm_proof view;
    arena memory;
    cubesum_openvm_air_proof *airs;
} openvm_proof;

/* With space for all messages. NULL without memory. */
openvm_proof *messages_allocate(const segment *proved);

void messages_send(cubesum_transcript *transcript, const cubesum_value *place, const element *values,
                   size_t count);

/* A round's polynomial goes as its values at 1 to `count`, for which it has at most one more coefficient. */
void messages_send_round(cubesum_transcript *transcript, const cubesum_value *place, size_t count,
                         const element *coefficients, size_t coefficient_count);
