/* A commitment's hashes on the CPU. */
#include "kernels/cpu/runtime/simd.h"
#include "merkle.h"

enum { TASK_ROWS = 256, ROW_WORK = 32 };

void PER_FIELD(cpu_hash_rows)(backend *self, const hash_job *job) {
    const simd_kernels *simd = cpu_simd_kernels(self);
#pragma omp parallel for num_threads(self->threads) if (job->rows * (ROW_WORK + job->count) >=               \
                                                        WORK_FOR_ALL_THREADS)
    for (uint64_t first = 0; first < job->rows; first += TASK_ROWS)
        simd->hash_rows(job, first, min_u64(job->rows, first + TASK_ROWS));
}
