/* A block batches one claim. */
#include "kernels/common/batch_grid.h"
#include "kernels/common/batch_skip.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "sumcheck.h"

/* So many jobs fit a launch's 4 KiB of parameters, and save an upload's time. */
enum { FEW_GRIDS = 14 };

struct grid_list {
    grid_batching few[FEW_GRIDS];
    const grid_batching *many;
};

static __global__ void __launch_bounds__(BLOCK_THREADS)
    batch_grid_kernel(const __grid_constant__ grid_list jobs, const __grid_constant__ grid_tools tools) {
    __shared__ grid_batching job;
    __shared__ grid_space space;
    fetch_job(&job, (jobs.many ? jobs.many : jobs.few) + blockIdx.x);
    batch_grid(&job, &space, &tools, {threadIdx.x, BLOCK_THREADS});
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    batch_skip_kernel(const skip_batching *jobs, const __grid_constant__ skip_tools tools) {
    __shared__ skip_batching job;
    __shared__ skip_space space;
    fetch_job(&job, jobs + blockIdx.x);
    batch_skip(&job, &space, &tools, {threadIdx.x, BLOCK_THREADS});
}

/* A failure becomes the back end's fault, after which nothing is launched. */
template <typename Job> static const Job *post_jobs(backend *self, const Job *jobs, size_t count) {
    if (void *buffer = descriptor_buffer_take(self, count * sizeof *jobs))
        memcpy(buffer, jobs, count * sizeof *jobs);
    descriptor_buffer_post(self);
    return (const Job *)cuda_of(self)->descriptors.device;
}

void PER_FIELD(cuda_batch_claims)(backend *self, const batching_pass *pass) {
    if (pass->grid_count > 0) {
        grid_list jobs = {};
        if (pass->grid_count > FEW_GRIDS)
            jobs.many = post_jobs(self, pass->grids, pass->grid_count);
        else
            memcpy(jobs.few, pass->grids, pass->grid_count * sizeof *pass->grids);
        launch_grid(self, batch_grid_kernel, pass->grid_count, BLOCK_THREADS, jobs, grid_tools_of(pass));
    }
    if (pass->skip_count > 0)
        launch_grid(self, batch_skip_kernel, pass->skip_count, BLOCK_THREADS,
                    post_jobs(self, pass->skips, pass->skip_count), skip_tools_of(pass));
}
