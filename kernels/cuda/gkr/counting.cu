/* Sorting cells into counters: indices, and counts by sign. */
#include "gkr.h"
#include "kernels/common/count.h"
#include "kernels/common/magnitudes.h"
#include "kernels/cuda/runtime/batch.cuh"

DEVICE void add_uses(const count_job *job, uint64_t entry, uint64_t uses) {
    if (entry < job->entries)
        atomicAdd((unsigned long long *)&job->totals[entry], uses);
}

/* Real indices repeat a lot. Of the lanes that meet the same entry, the first adds for all; and tiles that
 * hold one entry throughout, as a table's unused rows do, share one addition. */
static __global__ void count_kernel(const __grid_constant__ count_job job) {
    fp largest = 0;
    uint64_t tiles = divide_up(job.rows, WARP_LANES), repeated = job.entries, repeats = 0;
    for (uint64_t tile = grid_warp(); tile < tiles * job.count; tile += grid_warps()) {
        uint64_t row = tile % tiles * WARP_LANES + lane_index();
        uint64_t entry = row < job.rows ? counted_entry(&job, tile / tiles, row, &largest) : job.entries;
        if (warp_match_all(entry)) {
            if (entry != repeated && lane_index() == 0)
                add_uses(&job, repeated, repeats);
            repeats = (entry == repeated ? repeats : 0) + WARP_LANES;
            repeated = entry;
        } else if (uint32_t alike = warp_match_any(entry); lane_index() == first_lane(alike)) {
            add_uses(&job, entry, __popc(alike));
        }
    }
    if (lane_index() == 0)
        add_uses(&job, repeated, repeats);
    report_words(job.saw_bad_word, largest);
}

void PER_FIELD(cuda_count_indices)(backend *self, const count_job *job) {
    launch(self, count_kernel, divide_up(divide_up(job->rows, WARP_LANES) * job->count, BLOCK_WARPS), *job);
}

/* A warp takes a task. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    magnitude_kernel(const __grid_constant__ job_list<magnitude_job> jobs) {
    __shared__ magnitude_job job;
    uint64_t number = jobs.fetch(&job) * BLOCK_WARPS + warp_index();
    if (number >= magnitude_tasks(&job))
        return;
    magnitude_task task = magnitude_task_of(&job, number);
    magnitudes total = magnitudes_of_warp(sum_magnitudes(&task, lane_index(), WARP_LANES));
    if (lane_index() == 0)
        publish_magnitudes(&job, &task, total);
}

void PER_FIELD(cuda_sum_magnitudes)(backend *self, const magnitude_job *jobs, size_t count) {
    batch<magnitude_job> all = {};
    for (const magnitude_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, divide_up(magnitude_tasks(job), BLOCK_WARPS));
    launch_grid(self, magnitude_kernel, all.blocks, BLOCK_THREADS, post_list(self, all));
}
