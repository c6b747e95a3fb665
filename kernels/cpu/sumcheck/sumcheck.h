/* The CPU's passes of a sumcheck. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

void PER_FIELD(cpu_run_passes)(backend *self, const table_pass *passes, size_t count);
void PER_FIELD(cpu_run_turn)(backend *self, const extension_job *jobs, const table_pass *passes,
                             size_t count);
void PER_FIELD(cpu_batch_claims)(backend *self, const batching_pass *pass);
