/* All that can be checked of a proof without the tables. Every size comes from the instance. */
#pragma once

#include "channel.h"

/* That the proof has the instance's shape, and the sums that it claims. */
cubesum_status verifier_check_shape(const instance *claimed, const cubesum_proof *proof, bool has_commitment,
                                    cubesum_error *error);

/* That too; and that it is not committed, and for this instance. */
cubesum_status verifier_check_claims(const instance *claimed, const cubesum_proof *proof, bool has_commitment,
                                     cubesum_error *error);

/* For a proof of that shape: reduces its claims to its evaluations, and gives the challenges of those. The
 * first leaves its channel for what follows, and the second checks the binding. */
cubesum_status verifier_follow_rounds(channel *from, arena *memory, const instance *claimed,
                                      cubesum_value *challenges, const cubesum_proof *proof,
                                      cubesum_error *error);
cubesum_status verifier_check_rounds(const instance *claimed, cubesum_value *challenges,
                                     const cubesum_proof *proof, const digest *binding, cubesum_error *error);

/* Where a sumcheck's own begin among those challenges. The ordinary one's come first. */
static inline size_t verifier_first_challenge(const proof_layout *layout, const sumcheck_shape *part) {
    return part->skip ? layout->sumchecks[ORDINARY].round_count : 0;
}
