/* The inner loops for the field and the instruction set that are being compiled. They are one unit, so that
 * the loops which read and fold a strip are compiled once for all their users. */
#include "kernels/cpu/runtime/simd.h"
#include "kernels/cpu/air/simd_program.h"
#include "kernels/cpu/gkr/simd_layer.h"
#include "kernels/cpu/gkr/simd_leaves.h"
#include "kernels/cpu/gkr/simd_merge.h"
#include "kernels/cpu/merkle/simd_grind.h"
#include "kernels/cpu/merkle/simd_rows.h"
#include "kernels/cpu/ntt/simd_extend.h"
#include "kernels/cpu/sumcheck/simd_product.h"
#include "kernels/cpu/vector/simd_cells.h"

const simd_kernels PER_SET(simd_kernels) = {keep_fold,  sum_product,  run_program,     make_leaves,
                                            merge_rows, layer_strips, fold_fractions,  sum_layer,
                                            grind,      run_ntt_step, extend_subcubes, hash_rows,
                                            fill_runs,  sum_units,    fold_runs,       sum_lanes};
