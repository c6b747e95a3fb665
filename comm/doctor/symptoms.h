/* The signs of each problem. A symptom says whether a rank, or the job, shows it, and then writes the
 * message. */
#pragma once

#include "doctor.h"

typedef struct patient {
    const checkup *job;
    const rank_report *rank;
    char message[sizeof((problem){0}).message];
} patient;

typedef bool symptom(patient *self);

symptom fails_to_start, fails_on_cpu, fails_on_gpu, fails_to_sum, lacks_wanted_gpu;
symptom lacks_gpu, shares_gpu, is_far_from_gpu, has_other_gpu_model;
symptom lacks_own_cpu, shares_cpus, has_one_cpu_for_gpu, has_too_many_threads;
symptom lacks_nccl, has_old_nccl, cannot_start_nccl, has_other_versions, sums_slowly, cannot_compile,
    cannot_keep_code;
