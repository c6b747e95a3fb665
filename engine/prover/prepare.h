/* Making a proof's machine code ahead of its use. */
#pragma once

#include "proof_plan.h"

/* Compiles what these jobs would gain from on this rank, and waits for it. */
cubesum_status prepare_jobs(cubesum_context *context, const proof_job *jobs, size_t count,
                            cubesum_error *error);
