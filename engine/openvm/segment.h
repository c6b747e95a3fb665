/* The traces of one call, as an instance of their key with this rank's rows. */
#pragma once

#include "engine/prover/inputs.h"
#include "key.h"

typedef struct segment {
    const cubesum_openvm_key *key;
    size_t *air_ids, air_count; /* of those that are present, by falling height and then by id */
    instance instance;
    proof_layout layout;
    proof_inputs inputs;
} segment;

/* Starts zeroed but for its key, and stays where it is made. Reads no column. */
cubesum_status segment_read(segment *self, const planner *for_rank, const cubesum_openvm_trace *traces,
                            size_t count, cubesum_error *error);

/* Readies it for a proof, in which tables below the skip's size repeat; or else for a check. */
cubesum_status segment_repeat(segment *self, cubesum_context *context, arena *memory, cubesum_error *error);
cubesum_status segment_derive(segment *self, arena *memory, cubesum_error *error);

static inline unsigned segment_skip(const segment *self) { return self->instance.system->skip; }

/* Of a segment's stack, which always has some padding; 0 without interactions. */
unsigned segment_layers(const instance *claimed);
