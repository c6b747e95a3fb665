/* The GPU's hashing: Merkle trees, and the proof of work. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

CUBESUM_BEGIN_DECLARATIONS

void PER_FIELD(cuda_hash_leaves)(backend *self, const merkle_leaves *job);
void PER_FIELD(cuda_hash_rows)(backend *self, const hash_job *job);
void PER_FIELD(cuda_grind)(backend *self, const grind_job *job);

CUBESUM_END_DECLARATIONS
