#include "layer_jobs.h"

layer_job layer_job_make(parent_rows from, unsigned fold_bits, unsigned rounds, element *out,
                         uint64_t *flag) {
    shard folded = shard_folded(from.rows, fold_bits), rest = shard_folded(folded, rounds);
    return (layer_job){.from = from.nodes,
                       .children = from.children,
                       .fold = shard_subcubes(from.rows, fold_bits),
                       .look = shard_subcubes(folded, rounds),
                       .to = {out, folded.rows << from.children.bits},
                       .place = {0, 1, 1},
                       .rest = rest.map,
                       .rest_variables = rest.variables,
                       .is_high = folded.order == CUBESUM_HIGH,
                       .saw_bad_word = flag};
}

layer_job layer_job_gather(parent_rows from, unsigned fold_bits, element *out, uint64_t *flag) {
    shard folded = shard_folded(from.rows, fold_bits);
    layer_job job = layer_job_make(from, fold_bits, 0, out, flag);
    job.to.rows = folded.height << from.children.bits;
    job.place = folded.map;
    return job;
}

merge_job layer_job_merge(fraction_columns nodes, shard rows, unsigned layers, uint64_t *flag) {
    merge_job job = {nodes, shard_subcubes(rows, layers), .saw_bad_word = flag};
    for (unsigned i = 0; i < layers; i++)
        job.to[i].rows = shard_folded(rows, i + 1).rows;
    return job;
}

void layer_jobs_copy(backend *runner, const field_ops *field, layer_pass pass) {
    pass.point = &field->one;
    backend_kernels(runner, field)->run_layer_pass(runner, &pass);
}

void layer_jobs_run(const round_driver *driver, const gkr_channel *channel, location where, unsigned round,
                    layer_pass pass) {
    if (pass.job_count == 0)
        return;
    for (const layer_job *job = pass.jobs; job < pass.jobs + pass.job_count; job++) {
        pass.fold_bits = (unsigned)max_u64(pass.fold_bits, job->fold.bits);
        pass.rounds = (unsigned)max_u64(pass.rounds, job->look.bits);
    }
    element weights[1 << MAX_LAYER_ROUNDS];
    driver_fold_weights(driver, weights, pass.jobs->is_high ? CUBESUM_HIGH : CUBESUM_LOW,
                        round - pass.fold_bits, pass.fold_bits);
    pass.weights = weights;
    pass.point = channel->point + round + pass.rounds;
    pass.variables = channel->layer - round - pass.rounds;
    pass.may_use_tensor_cores = context_machine(driver->context).has_tensor_cores;
    backend *runner = context_backend(driver->context, where);
    backend_kernels(runner, driver->field)->run_layer_pass(runner, &pass);
}
