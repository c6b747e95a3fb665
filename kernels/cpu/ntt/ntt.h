/* The CPU's transforms. */
#pragma once

#include "task.h"

void PER_FIELD(cpu_transform)(backend *self, const ntt_job *job);
void PER_FIELD(cpu_find_extension_tables)(extension_tables *tables, unsigned bits);
