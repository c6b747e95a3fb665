/* What became of one statement on the rank that took it, in a form that can be sent to rank 0. */
#pragma once

#include "cubesum/proof.h"

#include <jansson.h>

typedef enum verdict { PROVED, KEPT, TOO_LARGE, NOT_PROVED } verdict;

typedef struct outcome {
    verdict verdict;
    cubesum_error error; /* if it is not proved */
    /* If it is proved. The first object lasts with the proof, and the second tells of this run. */
    uint64_t stamp;
    json_t *summary, *costs;
    const void *proof;
    size_t proof_bytes;
} outcome;

/* Words from malloc. */
uint64_t *outcome_pack(size_t *count, const outcome *self);

/* Its proof lies within `words`. */
outcome outcome_unpack(const uint64_t *words);

static inline void outcome_close(outcome *self) {
    json_decref(self->summary);
    json_decref(self->costs);
}
