/* The kernels of a pass over a layer of fractions. */
#pragma once

#include "kernels/backend.h"
#include "kernels/common/fractions.h"

/* The jobs without rounds; and with `folds_all`, which needs tensor cores, the folds of the others. */
void PER_FIELD(cuda_fold_layer)(backend *self, const layer_sweep *s, const layer_pass *pass, bool folds_all);

/* Each takes the jobs with rounds. The first finds their folds done. */
void PER_FIELD(cuda_sum_layer_on_tensor_cores)(backend *self, const layer_sweep *s, const layer_pass *pass);
void PER_FIELD(cuda_sum_two_layer_rounds)(backend *self, const layer_sweep *s, const layer_pass *pass);
void PER_FIELD(cuda_sum_small_layer)(backend *self, const layer_sweep *s, const layer_pass *pass);
