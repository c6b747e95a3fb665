/* Checking a statement against its tables, without a proof. A proof meets its lookups before its constraints,
 * and cannot tell which tuple fails. So a check also follows any proof with lookups that is rejected. */
#pragma once

#include "inputs.h"

/* Collective, and it does not conclude. */
cubesum_status check_inputs(cubesum_context *context, const proof_inputs *inputs, cubesum_error *error);

/* The outcome of such a proof, from that of its check. */
cubesum_status check_explain(const cubesum_context *context, cubesum_status checked, cubesum_error *error);
