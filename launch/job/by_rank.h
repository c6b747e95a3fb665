/* Each rank's time at work and waiting, for a report in which a straggler shows. */
#pragma once

#include "cubesum/context.h"

#include <jansson.h>

/* Collective. Adds `by_rank` to the report, on every rank. `comm` is NULL for a single process. */
cubesum_status by_rank_gather(cubesum_comm *comm, json_t *report, double work_ms, double waiting_ms,
                              cubesum_error *error);
