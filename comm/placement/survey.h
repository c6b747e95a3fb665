/* What one rank sees of its surroundings. */
#pragma once

#include "topology.h"

#include <stdint.h>

enum { MAX_VISIBLE_GPUS = 16, GPU_UUID_BYTES = 16, BUS_ID_BYTES = 16 };

/* A rank's GPUs are listed by its own CUDA ordinals, which mean nothing to another rank. */
typedef struct visible_gpu {
    uint8_t uuid[GPU_UUID_BYTES];
    char bus_id[BUS_ID_BYTES];
    int32_t ordinal;
    bool is_near; /* to some CPU of the rank's binding */
} visible_gpu;

/* Whole u64 words, so that it can be gathered. */
typedef struct survey {
    uint64_t host;
    cpu_set_t binding; /* what launcher and cgroup allow; empty if that is unknown */
    bool may_move;     /* within it */
    int32_t gpu_count;
    visible_gpu gpus[MAX_VISIBLE_GPUS];
} survey;

/* Surveys this process, all but `may_move`. Gives the topology of its host, and in `why_none` the reason if
 * there is no usable GPU. */
hwloc_topology_t survey_process(survey *own, bool wants_gpus, const char **why_none);

void mark_near_gpus(survey *rank, hwloc_topology_t topology);
