/* Which kernel takes a pass over a layer of fractions; and the jobs that only fold, a thread a child. */
#include "gkr.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "kernels/cuda/runtime/transfer.cuh"
#include "sums.cuh"

static __global__ void fold_kernel(const __grid_constant__ layer_sweep s,
                                   const __grid_constant__ job_list<layer_job> jobs) {
    __shared__ layer_job job;
    uint64_t cell = jobs.fetch(&job) * BLOCK_THREADS + threadIdx.x,
             rows = job.fold.subcubes << job.children.bits;
    if (cell >= rows * job.from.count)
        return;
    uint32_t index = cell / rows, child = cell & ((1u << job.children.bits) - 1);
    uint64_t parent = cell % rows >> job.children.bits;
    fp largest = 0;
    fraction node = folded_node(&job, s.weights, index, parent, child, &largest);
    ext *out = folded_numerator(&job, index, parent, child);
    out[0] = node.numerator;
    out[job.to.rows] = node.denominator;
    report_words(job.saw_bad_word, largest);
}

static __global__ void bundle_kernel(const __grid_constant__ layer_sweep s,
                                     const __grid_constant__ job_list<layer_job> jobs) {
    __shared__ layer_job job;
    uint64_t place = jobs.fetch(&job) * BLOCK_THREADS + threadIdx.x;
    if (place < job.to.rows)
        join_bundle(&job, s.weights, place);
}

void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass) {
    layer_sweep prepared;
    layer_sweep_prepare(&prepared, pass);
    if (pass->tree_weights && pass->rounds > 0)
        prepared.tree_weights =
            (const ext *)cuda_show(self, pass->tree_weights, 2 * pass->jobs->from.count * sizeof(ext));
    if (pass->is_on_tensor_cores)
        PER_FIELD(cuda_sum_layer_on_tensor_cores)(self, &prepared, pass);
    else if (pass->rounds == 2 && pass->variables > 0)
        PER_FIELD(cuda_sum_two_layer_rounds)(self, &prepared, pass);
    else if (pass->rounds > 0)
        PER_FIELD(cuda_sum_small_layer)(self, &prepared, pass);
    batch<layer_job> folds = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        if (job->look.bits == 0)
            batch_add(self, &folds, *job,
                      blocks_for(pass->joins_bundle
                                     ? job->to.rows
                                     : (job->fold.subcubes << job->children.bits) * job->from.count));
    launch_grid(self, pass->joins_bundle ? bundle_kernel : fold_kernel, folds.blocks, BLOCK_THREADS, prepared,
                post_list(self, folds));
}
