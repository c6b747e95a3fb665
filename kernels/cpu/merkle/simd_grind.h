/* Trying a range of proof-of-work nonces, one a lane, up to the least that is found so far. */
#pragma once

#include "kernels/common/column.h"
#include "kernels/hash/poseidon2/grind.h"

static void grind(const grind_job *job) {
    for (uint64_t first = job->first;
         first < min_u64(job->end, ~__atomic_load_n(job->found, __ATOMIC_RELAXED)); first += LANES) {
        fp lanes[LANES];
        for (unsigned lane = 0; lane < LANES; lane++)
            lanes[lane] = (fp)min_u64(first + lane, job->end - 1);
        packed bits = sampled_bits(job, packed_load((const char *)lanes));
        fp sampled[LANES];
        memcpy(sampled, &bits, sizeof sampled);
        for (unsigned lane = 0; lane < LANES; lane++)
            if (sampled[lane] == 0)
                raise_word(job->found, ~(uint64_t)lanes[lane]);
    }
}
