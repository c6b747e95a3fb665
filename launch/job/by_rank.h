/* Each rank's usage, and its time at work and waiting, for a report in which a straggler shows. */
#pragma once

#include "cubesum/context.h"
#include "engine/runtime/usage.h"

#include <jansson.h>

/* What a rank has taken or will take, in the same words for `prove`, `bench` and `plan`. */
static inline json_t *usage_to_json(rank_usage usage) {
    return json_pack("{sIsIsIsI}", "memory_bytes", (json_int_t)usage.memory_bytes, "streamed_bytes",
                     (json_int_t)usage.streamed_bytes, "collectives", (json_int_t)usage.collectives,
                     "collective_bytes", (json_int_t)usage.collective_bytes);
}

/* Collective. Adds `by_rank` to the report, on every rank. `comm` is NULL for a single process, and `usage`
 * on all ranks or none. */
cubesum_status by_rank_gather(cubesum_comm *comm, json_t *report, double work_ms, double waiting_ms,
                              const rank_usage *usage, cubesum_error *error);
