/* The GPU's passes of a sumcheck. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

CUBESUM_BEGIN_DECLARATIONS

void PER_FIELD(cuda_run_passes)(backend *self, const table_pass *passes, size_t count);
void PER_FIELD(cuda_batch_claims)(backend *self, const batching_pass *pass);

CUBESUM_END_DECLARATIONS
