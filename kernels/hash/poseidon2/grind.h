/* Trying proof-of-work nonces, one a lane, on either back end. */
#pragma once

#include "many.h"
#include "poseidon2.h"

/* The bits that must be zero, for each lane's canonical nonce. */
LANE_WORK packed sampled_bits(const grind_job *job, packed nonces) {
    packed state[WIDTH];
    UNROLL
    for (unsigned i = 0; i < WIDTH; i++)
        state[i] = state_from_canonical(i == job->place ? nonces : packed_broadcast((fp)job->state[i]));
    permute_lanes(state);
    return state_to_canonical(state[WIDTH / 2 - 1]) & (fp)(power_of_two(job->bits) - 1);
}
