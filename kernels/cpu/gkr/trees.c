/* Trees of fractions on the CPU: how threads share the work. */
#include "gkr.h"
#include "kernels/cpu/runtime/task_queue.h"
#include "task.h"

/* A task adds one limb to each sum, and far fewer products to a lane than a packed_sum takes. */
enum { TASK_NODES = 8192, TASK_STRIPS = 128, NODE_WORK = 16 };

static void merge_tiles(const simd_kernels *simd, const merge_job *jobs, size_t count, task_queue queue) {
    for (const merge_job *job = jobs; job < jobs + count; job++) {
        uint64_t rows = job->to[job->split.bits - 1].rows, step = TASK_NODES >> job->split.bits;
        uint64_t tiles = divide_up(rows, step);
        for (uint64_t tile; task_queue_take(&queue, tiles * job->from.count, &tile);)
            simd->merge_rows(job, (uint32_t)(tile / tiles), tile % tiles * step,
                             min_u64(rows, (tile % tiles + 1) * step));
    }
}

void PER_FIELD(cpu_merge_fractions)(backend *self, const merge_job *jobs, size_t count) {
    uint64_t nodes = 0, taken = 0;
    for (size_t i = 0; i < count; i++)
        nodes += jobs[i].split.rows * jobs[i].from.count;
#pragma omp parallel num_threads(self->threads) if (nodes * NODE_WORK >= WORK_FOR_ALL_THREADS)
    merge_tiles(cpu_simd_kernels(self), jobs, count, (task_queue){.taken = &taken});
}

static void run_task(const simd_kernels *simd, layer_task task, uint64_t first, uint64_t strips) {
    task.first = first;
    task.end = min_u64(task.end, first + strips);
    if (task.job->look.bits == 0) {
        simd->fold_fractions(&task);
        return;
    }
    ext grid[MAX_LAYER_POINTS];
    simd->sum_layer(grid, &task);
    cpu_publish(task.sweep->sums, grid, grid_points(2, task.job->look.bits));
}

void PER_FIELD(cpu_run_layer_pass)(backend *self, const layer_pass *pass) {
    const simd_kernels *simd = cpu_simd_kernels(self);
    layer_sweep prepared;
    layer_sweep_prepare(&prepared, pass);
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++) {
        uint64_t column_strips = simd->layer_strips(job), strips = column_strips * job->from.count;
        layer_task whole = {&prepared, job, column_strips, 0, strips};
        if (self->threads == 1 || job->children.rows * job->from.count * NODE_WORK < WORK_FOR_ALL_THREADS) {
            for (uint64_t first = 0; first < strips; first += TASK_STRIPS)
                run_task(simd, whole, first, TASK_STRIPS);
            continue;
        }
        uint64_t step = min_u64(TASK_STRIPS, divide_up(strips, (uint64_t)self->threads));
#pragma omp parallel for num_threads(self->threads) schedule(guided)
        for (uint64_t first = 0; first < strips; first += step)
            run_task(simd, whole, first, step);
    }
}
