/* Proof of work on the CPU. Threads take short ranges in ascending order, up to the least witness so far. */
#include "field_kernels.h"

enum { TASK_WITNESSES = 256, WITNESS_WORK = 32 };

void PER_FIELD(cpu_grind)(backend *self, const grind_job *job) {
    const simd_kernels *simd = cpu_simd_kernels(self);
    uint64_t next = job->first;
#pragma omp parallel num_threads(self->threads) if (power_of_two(job->bits) >=                               \
                                                    WORK_FOR_ALL_THREADS / WITNESS_WORK)
    for (;;) {
        grind_job part = *job;
        part.first = __atomic_fetch_add(&next, TASK_WITNESSES, __ATOMIC_RELAXED);
        part.end = min_u64(job->end, part.first + TASK_WITNESSES);
        if (part.first >= min_u64(job->end, ~__atomic_load_n(job->found, __ATOMIC_RELAXED)))
            break;
        simd->grind(&part);
    }
}
