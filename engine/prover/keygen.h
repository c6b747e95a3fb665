/* Making a key, for a caller or to check a committed proof against its statement. */
#pragma once

#include "cubesum/key.h"

/* Collective. cubesum_verify, for inputs that are committed. */
cubesum_status keygen_verify(cubesum_context *context, const cubesum_statement *statement,
                             const cubesum_proof *proof, const cubesum_data *data, cubesum_error *error);
