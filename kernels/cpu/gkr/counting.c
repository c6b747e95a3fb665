/* Sorting cells into counters: indices, and counts by sign. */
#include "gkr.h"
#include "kernels/common/count.h"
#include "kernels/common/magnitudes.h"
#include "kernels/cpu/runtime/state.h"

/* Equal neighbours share one addition: a table's unused rows tend to repeat one index. */
void PER_FIELD(cpu_count_indices)(backend *self, const count_job *job) {
#pragma omp parallel num_threads(self->threads) if (job->rows * job->count >= WORK_FOR_ALL_THREADS)
    {
        fp largest = 0;
        uint64_t last = 0, repeats = 0;
        for (uint32_t index = 0; index < job->count; index++) {
#pragma omp for nowait
            for (uint64_t row = 0; row < job->rows; row++) {
                uint64_t entry = counted_entry(job, index, row, &largest);
                if (entry == job->entries)
                    continue;
                if (entry != last)
                    __atomic_fetch_add(&job->totals[last], repeats, __ATOMIC_RELAXED);
                repeats = entry == last ? repeats + 1 : 1;
                last = entry;
            }
        }
        __atomic_fetch_add(&job->totals[last], repeats, __ATOMIC_RELAXED);
        report_words(job->saw_bad_word, largest);
    }
}

void PER_FIELD(cpu_sum_magnitudes)(backend *self, const magnitude_job *jobs, size_t count) {
    for (const magnitude_job *job = jobs; job < jobs + count; job++) {
#pragma omp parallel for num_threads(self->threads) if (job->rows * job->count >= WORK_FOR_ALL_THREADS)
        for (uint64_t number = 0; number < magnitude_tasks(job); number++) {
            magnitude_task task = magnitude_task_of(job, number);
            publish_magnitudes(job, &task, sum_magnitudes(&task, 0, 1));
        }
    }
}
