/* A commitment's hashes on the GPU, a thread a row. */
#define INSTRUCTIONS_PORTABLE
#include "kernels/common/row_hash.h"
#include "kernels/cuda/runtime/launch.cuh"
#include "merkle.h"

template <bool JOINS>
static __global__ void __launch_bounds__(BLOCK_THREADS) sha256_kernel(const __grid_constant__ hash_job job) {
    if (grid_thread() < job.rows)
        hash_by_sha256(&job, grid_thread(), JOINS);
}

template <bool JOINS>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    poseidon2_kernel(const __grid_constant__ hash_job job,
                     const __grid_constant__ round_constants constants) {
    if (grid_thread() < job.rows)
        hash_by_poseidon2(&job, &constants, grid_thread(), JOINS);
}

void PER_FIELD(cuda_hash_rows)(backend *self, const hash_job *job) {
    if (job->is_poseidon2)
        launch_grid(self, job->joins ? poseidon2_kernel<true> : poseidon2_kernel<false>,
                    blocks_for(job->rows), BLOCK_THREADS, *job, round_constants_copy());
    else
        launch_grid(self, job->joins ? sha256_kernel<true> : sha256_kernel<false>, blocks_for(job->rows),
                    BLOCK_THREADS, *job);
}
