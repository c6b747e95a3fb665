/* A commitment's hashes of a range of rows, one a lane. */
#pragma once

#include "kernels/common/row_hash.h"

static void hash_rows(const hash_job *job, uint64_t first, uint64_t end) {
    for (uint64_t row = first; row < end; row += LANES) {
        if (job->is_poseidon2)
            hash_by_poseidon2(job, row, job->joins);
        else
            hash_by_sha256(job, row, job->joins);
    }
}
