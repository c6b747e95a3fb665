/* The GPU's work on lookups and their trees of fractions. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

CUBESUM_BEGIN_DECLARATIONS

void PER_FIELD(cuda_make_leaves)(backend *self, const leaf_job *jobs, size_t count);
void PER_FIELD(cuda_merge_fractions)(backend *self, const merge_job *jobs, size_t count);
void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass);
void PER_FIELD(cuda_tally_leaves)(backend *self, const tally_job *job);
void PER_FIELD(cuda_sum_magnitudes)(backend *self, const magnitude_job *jobs, size_t count);
void PER_FIELD(cuda_count_indices)(backend *self, const count_job *job);

CUBESUM_END_DECLARATIONS
