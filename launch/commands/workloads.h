/* The built-in benchmarks. Each takes its generated columns from an ordinary statement. */
#pragma once

#include "engine/bench/bench.h"
#include "launch/errors.h"

#include <jansson.h>

bool is_workload(const char *name);

/* Also for a name that is no workload's. */
cubesum_bench_subject workload_subject(const char *name);

/* The statement as its file would hold it, or NULL if memory ran out. */
json_t *workload_statement(const char *name, const char *field, unsigned variables);

#define WORKLOAD_NAMES "product-ext, product-mixed, product-base, r1cs, logup, ntt and reduce"
