#pragma once

#include "engine/context.h"
#include "statement.h"

/* cubesum_statement_prepare; or only for the tables that are tall enough to run compiled code. */
cubesum_status statement_prepare(cubesum_context *context, const cubesum_statement *statement,
                                 bool for_any_height, cubesum_error *error);
