/* Trying proof-of-work nonces, one a lane, on either back end. */
#pragma once

#include "many.h"
#include "poseidon2.h"

/* All that a try needs, in internal form, so that it can be a kernel's parameter. */
typedef struct grinder {
    fp state[WIDTH];
    round_constants constants;
    unsigned place;
    fp mask;
} grinder;

static inline grinder grinder_of(const grind_job *job) {
    grinder made = {{0}, round_constants_copy(), job->place, (fp)(power_of_two(job->bits) - 1)};
    for (unsigned i = 0; i < WIDTH; i++)
        made.state[i] = fp_from_canonical((fp)job->state[i]);
    return made;
}

/* The bits that must be zero, for each lane's canonical nonce. */
INLINE packed sampled_bits(const grinder *self, packed nonces) {
    packed state[WIDTH];
    UNROLL
    for (unsigned i = 0; i < WIDTH; i++)
        state[i] = i == self->place ? packed_from_canonical(nonces) : packed_broadcast(self->state[i]);
    permute_lanes(&self->constants, state);
    return packed_to_canonical(state[WIDTH / 2 - 1]) & self->mask;
}
