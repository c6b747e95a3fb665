/* The schedules of all of a job's phases, for one rank of any machine, and what they add up to. */
#pragma once

#include "phase.h"
#include "placement.h"

typedef struct proof_job {
    const proof_inputs *inputs;
    const phase *const *phases; /* ends with NULL */
} proof_job;

/* Starts zeroed. Its schedules point into it, so it stays where it is made. */
typedef struct proof_plan {
    arena memory;
    const phase *const *phases;
    proof_inputs inputs; /* with that rank's traces */
    bool *loads;         /* for each table, whether it is loaded first, so that the phases share one copy */
    placement placing;
    void **schedules;
    cost costs[STAGES];
    size_t loaded_bytes, peak_bytes; /* the former before any table moves */
    code_list code;
} proof_plan;

/* Replaces what it held. The smallest tables are loaded, as far as they keep to `load_bytes`. */
cubesum_status proof_plan_make(proof_plan *self, proof_job job, machine rank, size_t load_bytes,
                               cubesum_error *error);

/* Collective. Walks the schedules of one stage. The state's inputs are the plan's. */
cubesum_status proof_plan_run(const proof_plan *self, proof_state *state, stage which, cubesum_error *error);

/* Also releases the tables that have been loaded. */
static inline void proof_plan_close(proof_plan *self) { arena_free(&self->memory); }
