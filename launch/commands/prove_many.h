/* `prove` for many statements, into a folder. */
#pragma once

#include "launch/job/job.h"

cubesum_status prove_many(job *self, cubesum_error *error);
