/* Making a key, for a caller or to check a committed proof against its statement. */
#pragma once

#include "cubesum/key.h"

/* Whether verifying takes a key. That says which rows the caller holds, so the proof must have no say in it.
 * The arguments may still be bad. */
bool keygen_is_needed(const cubesum_statement *statement, const cubesum_data *data);

/* Collective. cubesum_verify, if it does. */
cubesum_status keygen_verify(cubesum_context *context, const cubesum_statement *statement,
                             const cubesum_proof *proof, const cubesum_data *data, cubesum_error *error);
