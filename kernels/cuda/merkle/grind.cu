/* Proof of work, a thread a nonce. They go in ascending order, up to the least that is found so far. */
#define INSTRUCTIONS_PORTABLE
#include "kernels/common/column.h"
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/hash/poseidon2/grind.h"
#include "merkle.h"

static __global__ void grind_kernel(const __grid_constant__ grind_job job) {
    for (uint64_t nonce = job.first + grid_thread();
         nonce < min_u64(job.end, ~*(volatile uint64_t *)job.found); nonce += grid_threads())
        if (sampled_bits(&job, nonce) == 0)
            raise_word(job.found, ~nonce);
}

void PER_FIELD(cuda_grind)(backend *self, const grind_job *job) {
    launch(self, grind_kernel, blocks_for(job->end - job->first), *job);
}
