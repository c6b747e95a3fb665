#include "survey.h"

#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef CUBESUM_HAS_CUDA
#include <cuda_runtime_api.h>

enum { OLDEST_ARCHITECTURE = 75 };

/* Makes no CUDA context. */
static const char *list_gpus(survey *own) {
    int count = 0;
    cudaError_t counted = cudaGetDeviceCount(&count);
    if (counted == cudaErrorInsufficientDriver) /* as CUDA also calls one that is not there */
        return "the CUDA driver is missing or too old";
    if (counted != cudaSuccess)
        return cudaGetErrorString(counted);
    for (int ordinal = 0; ordinal < count && own->gpu_count < MAX_VISIBLE_GPUS; ordinal++) {
        struct cudaDeviceProp properties;
        if (cudaGetDeviceProperties(&properties, ordinal) != cudaSuccess ||
            properties.major * 10 + properties.minor < OLDEST_ARCHITECTURE)
            continue;
        visible_gpu *gpu = &own->gpus[own->gpu_count++];
        gpu->ordinal = ordinal;
        memcpy(gpu->uuid, &properties.uuid, sizeof gpu->uuid);
        snprintf(gpu->bus_id, sizeof gpu->bus_id, "%04x:%02x:%02x.0", (uint16_t)properties.pciDomainID,
                 (uint8_t)properties.pciBusID, (uint8_t)properties.pciDeviceID);
    }
    return "no GPU is sm_75 or newer";
}
#else
static const char *list_gpus(survey *own) {
    (void)own;
    return "this build has no CUDA";
}
#endif

static uint64_t hash_host_name(void) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    uint64_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 0x100000001b3u + (unsigned char)*letter;
    return hash;
}

/* If OpenMP binds threads, this one has only the first of the process's places. */
static void read_binding(cpu_set_t *binding) {
    if (sched_getaffinity(0, sizeof *binding, binding) != 0)
        return;
    int cpus[CPU_SETSIZE];
    for (int place = 0; place < omp_get_num_places(); place++) {
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET(cpus[i], binding);
    }
}

void mark_near_gpus(survey *rank, hwloc_topology_t topology) {
    for (visible_gpu *gpu = rank->gpus; gpu < rank->gpus + rank->gpu_count; gpu++) {
        cpu_set_t near = cpus_near_device(topology, gpu->bus_id);
        gpu->is_near = cpus_overlap(&near, &rank->binding);
    }
}

hwloc_topology_t survey_process(survey *own, bool wants_gpus, const char **why_none) {
    *own = (survey){.host = hash_host_name()};
    read_binding(&own->binding);
    *why_none = wants_gpus ? list_gpus(own) : "the CPU was asked for";
    hwloc_topology_t topology = topology_load(own->gpu_count > 0);
    mark_near_gpus(own, topology);
    return topology;
}
