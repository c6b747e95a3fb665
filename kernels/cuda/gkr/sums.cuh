/* The kernels for the jobs of a layer's pass that have rounds. */
#pragma once

#include "kernels/backend.h"
#include "kernels/common/fractions.h"

void PER_FIELD(cuda_sum_layer_on_tensor_cores)(backend *self, const layer_sweep *s, const layer_pass *pass);
void PER_FIELD(cuda_sum_two_layer_rounds)(backend *self, const layer_sweep *s, const layer_pass *pass);
void PER_FIELD(cuda_sum_small_layer)(backend *self, const layer_sweep *s, const layer_pass *pass);
