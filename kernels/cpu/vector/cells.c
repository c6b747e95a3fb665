/* A commitment's cells on the CPU. The threads share each job in turn, and wait only after the last. */
#include "kernels/common/cells.h"
#include "kernels/cpu/runtime/simd.h"
#include "vector.h"

enum { TASK_RUNS = 256, TASK_ROWS = 1024 };

static bool pays_threads(uint64_t runs) { return runs * RUN_ROWS >= WORK_FOR_ALL_THREADS; }

void PER_FIELD(cpu_fill_cells)(backend *self, const cell_fill *jobs, size_t count) {
    const simd_kernels *simd = cpu_simd_kernels(self);
#pragma omp parallel num_threads(self->threads) if (count > 0 && pays_threads(jobs->band.end))
    for (const cell_fill *job = jobs; job < jobs + count; job++) {
        uint64_t runs = job->band.runs, tasks = divide_up(runs, TASK_RUNS);
#pragma omp for nowait
        for (uint64_t task = 0; task < tasks * job->band.columns; task++)
            simd->fill_runs(job, (uint32_t)(task / tasks), task % tasks * TASK_RUNS,
                            min_u64(runs, (task % tasks + 1) * TASK_RUNS));
    }
}

void PER_FIELD(cpu_sum_bands)(backend *self, const band_job *jobs, size_t count) {
    const simd_kernels *simd = cpu_simd_kernels(self);
#pragma omp parallel num_threads(self->threads) if (count > 0 && pays_threads(jobs->band.end))
    for (const band_job *job = jobs; job < jobs + count; job++) {
        uint64_t units = band_units(&job->band);
#pragma omp for schedule(dynamic) nowait
        for (uint64_t first = 0; first < units; first += TASK_RUNS)
            simd->sum_units(job, first, min_u64(units, first + TASK_RUNS));
    }
}

void PER_FIELD(cpu_weigh_bands)(backend *self, const band_job *jobs, size_t count) {
#pragma omp parallel num_threads(self->threads) if (count > 0 && pays_threads(jobs->band.end))
    for (const band_job *job = jobs; job < jobs + count; job++) {
#pragma omp for nowait
        for (uint64_t unit = 0; unit < band_units(&job->band); unit++)
            weigh_unit(job, unit);
    }
}

void PER_FIELD(cpu_fold_runs)(backend *self, const run_fold *job) {
    const simd_kernels *simd = cpu_simd_kernels(self);
#pragma omp parallel for num_threads(self->threads) if (pays_threads(job->runs))
    for (uint64_t first = 0; first < job->runs; first += TASK_RUNS)
        simd->fold_runs(job, first, min_u64(job->runs, first + TASK_RUNS));
}

void PER_FIELD(cpu_sum_lanes)(backend *self, const lane_sum *job) {
    const simd_kernels *simd = cpu_simd_kernels(self);
#pragma omp parallel for num_threads(self->threads) if (job->length * job->count >= WORK_FOR_ALL_THREADS)
    for (uint64_t first = 0; first < job->length; first += TASK_ROWS)
        simd->sum_lanes(job, first, min_u64(job->length, first + TASK_ROWS));
}

void PER_FIELD(cpu_pick)(backend *self, const pick_job *job) {
    uint32_t words = picked_words(job);
#pragma omp parallel for num_threads(                                                                        \
    self->threads) if (pays_threads((uint64_t)job->count * words / EXT_DEGREE))
    for (uint32_t pick = 0; pick < job->count; pick++)
        for (uint32_t word = 0; word < words; word++)
            pick_word(job, pick, word);
}

void PER_FIELD(cpu_add_reversed)(backend *self, const reversed_sum *job) {
#pragma omp parallel for num_threads(self->threads) if (job->rows >= WORK_FOR_ALL_THREADS)
    for (uint64_t row = 0; row < job->rows; row++)
        add_reversed_row(job, row);
}

void PER_FIELD(cpu_write_digits)(backend *self, const digit_job *job) {
#pragma omp parallel for num_threads(self->threads) if (job->rows * job->digits >= WORK_FOR_ALL_THREADS)
    for (uint64_t row = 0; row < job->rows; row++)
        write_row_digits(job, row);
}
