/* What the program's `doctor` needs beyond the public headers. This is not installed, and may change. Here an
 * empty text means "none", and a NULL communicator a single process. */
#pragma once

#include "cubesum/context.h"

#include <sched.h>

enum { NOTE_BYTES = 256, VERSION_BYTES = 64, MAX_SPARE_GPUS = 15, MAX_PROBLEMS = 32 };

/* Writes to an array of letters, as much as fits. */
#define NOTE(array, ...)                                                                                     \
    (snprintf(array, sizeof(array), __VA_ARGS__) < 0 ? (void)((array)[0] = '\0') : (void)0)

typedef enum component {
    COMPONENT_CUBESUM,
    COMPONENT_MPI,
    COMPONENT_HWLOC,
    COMPONENT_NCCL,
    COMPONENT_CUDA_DRIVER,
    COMPONENT_CUDA_RUNTIME,
    COMPONENT_NVRTC,
    COMPONENT_COUNT
} component;

static inline const char *component_name(component part) {
    return (const char *[]){"cubesum", "mpi", "hwloc", "nccl", "cuda_driver", "cuda_runtime", "nvrtc"}[part];
}

typedef struct gpu_report {
    char name[64], bus_id[16], uuid[48];
    uint64_t bytes;
    int ordinal;
    bool is_far;              /* from all of the rank's CPUs */
    char failure[NOTE_BYTES]; /* of the known answers */
} gpu_report;

typedef struct rank_report {
    char host[72];
    cpu_set_t cpus;
    int numa_node; /* -1 if its CPUs have several */
    int threads, gpu_ranks;
    gpu_report gpu;
    char versions[COMPONENT_COUNT][VERSION_BYTES];
    int nccl_version; /* as in 22803; 0 for none */
    char cache_folder[NOTE_BYTES];
    char why_no_gpu[NOTE_BYTES], compiler_failure[NOTE_BYTES], cache_failure[NOTE_BYTES];
    char cpu_failure[NOTE_BYTES]; /* of the known answers */
} rank_report;

static inline bool has_gpu(const rank_report *rank) { return rank->gpu.name[0]; }

typedef enum carrier { CARRIER_MPI, CARRIER_NCCL, CARRIER_COUNT } carrier;

static inline const char *carrier_name(carrier way) { return way == CARRIER_MPI ? "mpi" : "nccl"; }

typedef struct sum_report {
    double microseconds; /* 0 if it was not timed */
    char failure[NOTE_BYTES];
} sum_report;

typedef struct checkup {
    cubesum_backend wanted;
    char start_failure[NOTE_BYTES]; /* of the job's context */
    char nccl_failure[NOTE_BYTES];  /* why MPI has taken its place */
    int rank_count, spare_count;
    rank_report *ranks;                /* the caller frees them */
    gpu_report spares[MAX_SPARE_GPUS]; /* the other GPUs that a lone rank sees */
    sum_report sums[CARRIER_COUNT];
} checkup;

typedef struct problem {
    const char *name, *remedy;
    bool is_error;   /* or else a warning */
    int rank, ranks; /* the first that has it and how many do; 0 ranks if it is the whole job's */
    char message[2 * NOTE_BYTES];
} problem;

/* Collective. Given `wanted`, makes the reports and fills in this rank's, but for threads and checks. */
CUBESUM_API cubesum_status cubesum_internal_examine(cubesum_comm *comm, checkup *job, cubesum_error *error);

/* A part of that: looks for NVRTC, and writes a small entry to the code cache. */
CUBESUM_API void cubesum_internal_examine_compiler(rank_report *own);

/* Collective. Gives every rank the others' reports. */
CUBESUM_API cubesum_status cubesum_internal_gather_reports(cubesum_comm *comm, checkup *job,
                                                           cubesum_error *error);

/* Collective. Fills in `sums`, up to the first that fails. That may break the communicator. */
CUBESUM_API void cubesum_internal_time_sums(cubesum_comm *comm, checkup *job);

/* A pure function. Gives the count, and the errors first. */
CUBESUM_API int cubesum_internal_diagnose(problem found[MAX_PROBLEMS], const checkup *job);
