/* The kernels that a pass of products chooses among. */
#pragma once

#include "kernels/common/fold.h"
#include "kernels/cuda/runtime/launch.cuh"

/* Sums one product. If the sweep has an `out`, it also folds and writes back every column. */
void PER_FIELD(cuda_sum_product)(backend *self, const sweep *s, const claim_pass *claim);

/* On the tensor cores, the fold and the sums are launches of their own. The first takes those passes that say
 * so, and adjacent ones with the same weights share a launch. */
void PER_FIELD(cuda_fold_on_tensor_cores)(backend *self, const table_pass *passes, size_t count);
void PER_FIELD(cuda_sum_on_tensor_cores)(backend *self, const sweep *s, const claim_pass *claim);
