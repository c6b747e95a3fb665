/* Which kernels take a pass over a layer of fractions. */
#include "gkr.h"
#include "kernels/cuda/runtime/transfer.cuh"
#include "passes.cuh"

void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass) {
    layer_sweep prepared;
    layer_sweep_prepare(&prepared, pass);
    if (pass->tree_weights && pass->rounds > 0)
        prepared.tree_weights =
            (const ext *)cuda_show(self, pass->tree_weights, 2 * pass->jobs->from.count * sizeof(ext));
    bool sums_on_tensor_cores =
        pass->may_use_tensor_cores && pass->rounds == TENSOR_LAYER_ROUNDS && pass->variables > 0;
    PER_FIELD(cuda_fold_layer)(self, &prepared, pass, sums_on_tensor_cores && pass->fold_bits > 0);
    if (sums_on_tensor_cores)
        PER_FIELD(cuda_sum_layer_on_tensor_cores)(self, &prepared, pass);
    else if (pass->rounds == 2 && pass->variables > 0)
        PER_FIELD(cuda_sum_two_layer_rounds)(self, &prepared, pass);
    else if (pass->rounds > 0)
        PER_FIELD(cuda_sum_small_layer)(self, &prepared, pass);
}
