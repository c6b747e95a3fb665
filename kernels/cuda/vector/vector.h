/* The GPU's work on whole columns. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

CUBESUM_BEGIN_DECLARATIONS

void PER_FIELD(cuda_copy_rows)(backend *self, const row_copy *jobs, size_t count);
void PER_FIELD(cuda_generate)(backend *self, const random_columns *job);
void PER_FIELD(cuda_reduce)(backend *self, const reduce_job *job);
void PER_FIELD(cuda_combine)(backend *self, const combine_job *job);
void PER_FIELD(cuda_fill_eq_table)(backend *self, const eq_table_job *job);
void PER_FIELD(cuda_invert)(backend *self, const invert_job *job);

void PER_FIELD(cuda_fill_cells)(backend *self, const cell_fill *jobs, size_t count);
void PER_FIELD(cuda_sum_bands)(backend *self, const band_job *jobs, size_t count);
void PER_FIELD(cuda_weigh_bands)(backend *self, const band_job *jobs, size_t count);
void PER_FIELD(cuda_fold_runs)(backend *self, const run_fold *job);
void PER_FIELD(cuda_sum_lanes)(backend *self, const lane_sum *job);
void PER_FIELD(cuda_pick)(backend *self, const pick_job *job);
void PER_FIELD(cuda_add_reversed)(backend *self, const reversed_sum *job);
void PER_FIELD(cuda_write_digits)(backend *self, const digit_job *job);

/* The two factors of eq at `point`, as pass.h has them. */
void PER_FIELD(cuda_fill_eq_factors)(backend *self, ext *factors, const ext *point, unsigned variables);

CUBESUM_END_DECLARATIONS
