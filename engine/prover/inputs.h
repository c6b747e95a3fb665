/* What a proof is made from, or checked against: an instance, and this rank's rows of its tables. */
#pragma once

#include "engine/statement/format.h"
#include "engine/statement/key.h"
#include "engine/trace/trace.h"

/* A key reads only the fixed columns. A proof that is not committed, and a session, bind no commitment. */
typedef enum inputs_use { INPUTS_PLAIN, INPUTS_COMMITTED, INPUTS_FOR_KEY } inputs_use;

typedef struct proof_inputs {
    inputs_use use;
    const instance *instance;
    const proof_layout *layout; /* the prover's, unless a verifier puts its proof's here */
    cubesum_data data;
    trace *traces; /* as the caller holds them, and as they are bound */
    trace *placed; /* in a plan: as they are proved */
    /* Unless they are plain. */
    lane_layout commitments[COMMITMENTS];
    key_writer key_start; /* all of the key that needs no row */
} proof_inputs;

/* This says which rows the caller holds, so no proof has a say in it. The arguments may still be bad. */
bool inputs_are_committed(const cubesum_statement *statement, const cubesum_data *data);

/* Gives each table its sources. Reads no column. The first is for a proof, which is committed if it has to
 * be. */
cubesum_status inputs_read(proof_inputs *self, const planner *for_rank, const cubesum_statement *statement,
                           const cubesum_data *data, cubesum_error *error);

cubesum_status inputs_read_for(proof_inputs *self, inputs_use use, const planner *for_rank,
                               const cubesum_statement *statement, const cubesum_data *data,
                               cubesum_error *error);

static inline bool has_lookups(const proof_inputs *inputs) { return inputs->instance->forest.tree_count > 0; }

/* The machine, as it deals the rows of these. */
static inline machine inputs_machine(const proof_inputs *self, machine rank) {
    rank.slabs = self->use == INPUTS_PLAIN ? rank.slabs : self->instance->system->slabs;
    return rank;
}

/* For a soundness: NULL unless the proof is committed. */
static inline const lane_layout *inputs_commitments(const proof_inputs *self) {
    return self->use == INPUTS_PLAIN ? NULL : self->commitments;
}

/* Sources that are copied to the back end, one for each run of like columns. They are for plans, and never
 * read. */
cubesum_status inputs_make_up_data(cubesum_data *data, arena *memory, const constraint_system *system,
                                   cubesum_error *error);

/* Collective. Fails unless all ranks have the same statement, commitment and `purpose`, which is a
 * fingerprint of whatever else must match. */
cubesum_status inputs_agree(cubesum_context *context, const proof_inputs *self, uint64_t purpose,
                            cubesum_error *error);

/* CUBESUM_REJECTED unless each of the sums that were found is its `equals`, where it has one. */
cubesum_status inputs_check_sums(const proof_inputs *self, const cubesum_value *found, cubesum_error *error);
