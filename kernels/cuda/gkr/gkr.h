/* The GPU's work on lookups and their trees of fractions. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

CUBESUM_BEGIN_DECLARATIONS

void PER_FIELD(cuda_make_leaves)(backend *self, const leaf_job *jobs, size_t count);
void PER_FIELD(cuda_merge_fractions)(backend *self, const merge_job *jobs, size_t count);
void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass);
void PER_FIELD(cuda_sweep_tuples)(backend *self, const tuple_job *job);
void PER_FIELD(cuda_index_tuples)(backend *self, const tuple_index *index);
void PER_FIELD(cuda_write_counts)(backend *self, const counted_job *job);
void PER_FIELD(cuda_sum_magnitudes)(backend *self, const magnitude_job *jobs, size_t count);
void PER_FIELD(cuda_count_indices)(backend *self, const count_job *job);

CUBESUM_END_DECLARATIONS
