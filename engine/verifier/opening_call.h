/* What the calls of <cubesum/commitment.h> take, on either side. */
#pragma once

#include "cubesum/commitment.h"
#include "opening_claims.h"

/* Looks only at the matrices' shapes. `matrices` gets a copy of them. */
cubesum_status opening_call_read_config(lane_layout *layout, cubesum_matrix **matrices, arena *memory,
                                        const cubesum_commitment_config *config, cubesum_error *error);

/* Reads the claims, and observes all that they are about. `transcript` becomes a copy of the caller's, which
 * may be NULL. */
cubesum_status opening_call_begin(opening_claims *read, cubesum_transcript *transcript, arena *memory,
                                  const lane_layout *layout, const uint8_t *root,
                                  const cubesum_evaluation_claim *claims, const cubesum_transcript *callers,
                                  cubesum_error *error);
