/* The GPU's kernels for the field that is being compiled. */
#include "kernels/cuda/gkr/gkr.h"
#include "kernels/cuda/merkle/merkle.h"
#include "kernels/cuda/ntt/ntt.h"
#include "kernels/cuda/sumcheck/sumcheck.h"
#include "kernels/cuda/vector/vector.h"

static void run_turn(backend *self, const extension_job *jobs, const table_pass *passes, size_t count) {
    PER_FIELD(cuda_extend_subcubes)(self, jobs, count);
    PER_FIELD(cuda_run_passes)(self, passes, count);
}

const kernel_ops PER_FIELD(cuda_kernels) = {
    .run_passes = PER_FIELD(cuda_run_passes),
    .batch_claims = PER_FIELD(cuda_batch_claims),
    .copy_rows = PER_FIELD(cuda_copy_rows),
    .generate = PER_FIELD(cuda_generate),
    .hash_leaves = PER_FIELD(cuda_hash_leaves),
    .make_leaves = PER_FIELD(cuda_make_leaves),
    .merge_fractions = PER_FIELD(cuda_merge_fractions),
    .run_layer_pass = PER_FIELD(cuda_run_layer_pass),
    .sweep_tuples = PER_FIELD(cuda_sweep_tuples),
    .index_tuples = PER_FIELD(cuda_index_tuples),
    .write_counts = PER_FIELD(cuda_write_counts),
    .sum_magnitudes = PER_FIELD(cuda_sum_magnitudes),
    .count_indices = PER_FIELD(cuda_count_indices),
    .grind = PER_FIELD(cuda_grind),
    .transform = PER_FIELD(cuda_transform),
    .run_turn = run_turn,
    .reduce = PER_FIELD(cuda_reduce),
    .combine = PER_FIELD(cuda_combine),
    .fill_eq_table = PER_FIELD(cuda_fill_eq_table),
    .invert = PER_FIELD(cuda_invert),
    .hash_rows = PER_FIELD(cuda_hash_rows),
    .fill_cells = PER_FIELD(cuda_fill_cells),
    .sum_bands = PER_FIELD(cuda_sum_bands),
    .weigh_bands = PER_FIELD(cuda_weigh_bands),
    .fold_runs = PER_FIELD(cuda_fold_runs),
    .sum_lanes = PER_FIELD(cuda_sum_lanes),
    .pick = PER_FIELD(cuda_pick),
    .add_reversed = PER_FIELD(cuda_add_reversed),
    .write_digits = PER_FIELD(cuda_write_digits),
};
