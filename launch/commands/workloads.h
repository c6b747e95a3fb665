/* The built-in benchmarks. Each is an ordinary statement on generated columns. */
#pragma once

#include "launch/errors.h"

#include <jansson.h>

bool is_workload(const char *name);

/* The statement as its file would hold it, or NULL if memory ran out. */
json_t *workload_statement(const char *name, const char *field, unsigned variables);

#define WORKLOAD_NAMES "product-ext, product-mixed, product-base and r1cs"
