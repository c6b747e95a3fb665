/* The CPU's kernels for the field that is being compiled. */
#include "kernels/cpu/gkr/gkr.h"
#include "kernels/cpu/merkle/merkle.h"
#include "kernels/cpu/ntt/ntt.h"
#include "kernels/cpu/sumcheck/sumcheck.h"
#include "kernels/cpu/vector/vector.h"

const kernel_ops PER_FIELD(cpu_kernels) = {
    .run_passes = PER_FIELD(cpu_run_passes),
    .batch_claims = PER_FIELD(cpu_batch_claims),
    .copy_rows = PER_FIELD(cpu_copy_rows),
    .generate = PER_FIELD(cpu_generate),
    .hash_leaves = PER_FIELD(cpu_hash_leaves),
    .make_leaves = PER_FIELD(cpu_make_leaves),
    .merge_fractions = PER_FIELD(cpu_merge_fractions),
    .run_layer_pass = PER_FIELD(cpu_run_layer_pass),
    .sweep_tuples = PER_FIELD(cpu_sweep_tuples),
    .index_tuples = PER_FIELD(cpu_index_tuples),
    .write_counts = PER_FIELD(cpu_write_counts),
    .sum_magnitudes = PER_FIELD(cpu_sum_magnitudes),
    .count_indices = PER_FIELD(cpu_count_indices),
    .grind = PER_FIELD(cpu_grind),
    .transform = PER_FIELD(cpu_transform),
    .run_turn = PER_FIELD(cpu_run_turn),
    .reduce = PER_FIELD(cpu_reduce),
    .combine = PER_FIELD(cpu_combine),
    .fill_eq_table = PER_FIELD(cpu_fill_eq_table),
    .invert = PER_FIELD(cpu_invert),
    .hash_rows = PER_FIELD(cpu_hash_rows),
    .fill_cells = PER_FIELD(cpu_fill_cells),
    .sum_bands = PER_FIELD(cpu_sum_bands),
    .weigh_bands = PER_FIELD(cpu_weigh_bands),
    .fold_runs = PER_FIELD(cpu_fold_runs),
    .sum_lanes = PER_FIELD(cpu_sum_lanes),
    .pick = PER_FIELD(cpu_pick),
    .add_reversed = PER_FIELD(cpu_add_reversed),
    .write_digits = PER_FIELD(cpu_write_digits),
};
