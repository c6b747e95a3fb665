/* Checking a committed proof; see "Verifying with a key" in docs/protocol.md. */
#pragma once

#include "channel.h"
#include "opening_claims.h"

/* What the proof of a channel evaluates in one of its commitments. For a plan, which needs only the shapes,
 * `after_rounds` is NULL. */
cubesum_status keyed_claims(opening_claims *claims, arena *memory, const instance *claimed,
                            const lane_layout *commitments, unsigned kind, const proof_layout *layout,
                            const channel *after_rounds, cubesum_error *error);

/* For a proof of the instance's own heights and publics, whose counts and soundness are checked already. */
cubesum_status keyed_verify(const keyed_instance *keyed, const cubesum_proof *proof, cubesum_error *error);
