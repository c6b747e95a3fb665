/* Which samples a table's skip needs, and what they take. */
#pragma once

#include "claim.h"

/* The store has no points if no claim is summed on any coset. */
typedef struct sample_plan {
    sample_store store; /* but for its data and tiles, and with the host's columns */
    unsigned first_coset;
} sample_plan;

cubesum_status sample_plan_make(sample_plan *self, arena *memory, const trace_view *view,
                                const claim_plan *claims, size_t claim_count, unsigned skip,
                                cubesum_error *error);

/* Of so many subcubes. */
size_t sample_plan_bytes(const sample_plan *self, uint64_t subcubes);

/* The most subcubes whose samples take no more, in whole tiles. */
uint64_t sample_plan_subcubes_within(const sample_plan *self, size_t bytes);
