/* The CPU's kernels for the field that is being compiled. */
#pragma once

#include "cpu.h"
#include "kernels/field/field.h"

void PER_FIELD(cpu_run_pass)(backend *self, const table_pass *pass);
