/* The CPU's hashing: Merkle trees, and the proof of work. */
#pragma once

#include "kernels/backend.h"
#include "kernels/field/field.h"

void PER_FIELD(cpu_hash_leaves)(backend *self, const merkle_leaves *job);
void PER_FIELD(cpu_hash_rows)(backend *self, const hash_job *job);
void PER_FIELD(cpu_grind)(backend *self, const grind_job *job);
