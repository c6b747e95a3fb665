/* A commitment's hashes on the GPU, a thread a row. */
#define INSTRUCTIONS_PORTABLE
#include "kernels/common/row_hash.h"
#include "kernels/cuda/runtime/launch.cuh"
#include "merkle.h"

template <bool IS_POSEIDON2, bool JOINS>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    row_hash_kernel(const __grid_constant__ hash_job job) {
    if (grid_thread() >= job.rows)
        return;
    if (IS_POSEIDON2)
        hash_by_poseidon2(&job, grid_thread(), JOINS);
    else
        hash_by_sha256(&job, grid_thread(), JOINS);
}

void PER_FIELD(cuda_hash_rows)(backend *self, const hash_job *job) {
    void (*const kernels[2][2])(hash_job) = {{row_hash_kernel<false, false>, row_hash_kernel<false, true>},
                                             {row_hash_kernel<true, false>, row_hash_kernel<true, true>}};
    launch_grid(self, kernels[job->is_poseidon2][job->joins], blocks_for(job->rows), BLOCK_THREADS, *job);
}
