/* What `bench` and `plan` work on: a workload or a statement, as the options change it. */
#pragma once

#include "launch/job/job.h"

/* Replaces the job's input, to which `wanted` then points. `vars` is a workload's size. */
cubesum_status trial_open(job *self, bench_job *wanted, unsigned vars, cubesum_error *error);

void trial_tell_if_unprepared(const job *self, const cubesum_error *unprepared);
