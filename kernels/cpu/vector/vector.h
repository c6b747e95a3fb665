/* The CPU's work on whole columns. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

void PER_FIELD(cpu_copy_rows)(backend *self, const row_copy *jobs, size_t count);
void PER_FIELD(cpu_generate)(backend *self, const random_columns *job);
void PER_FIELD(cpu_reduce)(backend *self, const reduce_job *job);
void PER_FIELD(cpu_combine)(backend *self, const combine_job *job);
void PER_FIELD(cpu_fill_eq_table)(backend *self, const eq_table_job *job);
void PER_FIELD(cpu_invert)(backend *self, const invert_job *job);

void PER_FIELD(cpu_fill_cells)(backend *self, const cell_fill *jobs, size_t count);
void PER_FIELD(cpu_sum_bands)(backend *self, const band_job *jobs, size_t count);
void PER_FIELD(cpu_weigh_bands)(backend *self, const band_job *jobs, size_t count);
void PER_FIELD(cpu_fold_runs)(backend *self, const run_fold *job);
void PER_FIELD(cpu_sum_lanes)(backend *self, const lane_sum *job);
void PER_FIELD(cpu_pick)(backend *self, const pick_job *job);
void PER_FIELD(cpu_add_reversed)(backend *self, const reversed_sum *job);
void PER_FIELD(cpu_write_digits)(backend *self, const digit_job *job);
