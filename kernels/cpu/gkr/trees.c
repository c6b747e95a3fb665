/* Trees of fractions on the CPU: how threads share the work. */
#include "gkr.h"
#include "kernels/common/leaves.h"
#include "kernels/cpu/runtime/task_queue.h"
#include "task.h"

/* A task adds far fewer products to a lane than a packed_sum takes. */
enum { TASK_NODES = 8192, TASK_STRIPS = 128, TASK_LOOKUPS = 64, NODE_WORK = 16 };

/* A thread takes all lookups of some rows, whose columns are then in its cache; or some of many lookups. */
static void make_tiles(const simd_kernels *simd, const leaf_job *jobs, size_t count, task_queue queue) {
    for (const leaf_job *job = jobs; job < jobs + count; job++) {
        uint64_t tasks = leaf_tasks(job), step = min_u64(job->lookup_count, TASK_LOOKUPS);
        for (uint64_t tile; task_queue_take(&queue, divide_up(tasks, step), &tile);)
            for (uint64_t task = tile * step; task < min_u64(tasks, (tile + 1) * step); task++)
                simd->make_leaves(job, task);
    }
}

void PER_FIELD(cpu_make_leaves)(backend *self, const leaf_job *jobs, size_t count) {
    uint64_t nodes = 0, taken = 0;
    for (size_t i = 0; i < count; i++)
        nodes += jobs[i].held.rows * jobs[i].lookup_count;
#pragma omp parallel num_threads(self->threads) if (nodes * NODE_WORK >= WORK_FOR_ALL_THREADS)
    make_tiles(cpu_simd_kernels(self), jobs, count, (task_queue){.taken = &taken});
}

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

/* Takes tasks of `step` strips until there are none, and then adds one limb to each sum. */
static void run_layer_tasks(const simd_kernels *simd, const layer_pass *pass, const layer_sweep *prepared,
                            uint64_t step, task_queue queue) {
    ext grid[MAX_LAYER_POINTS];
    unsigned points = pass->rounds ? grid_points(2, pass->rounds) : 0;
    memset(grid, 0, points * sizeof *grid);
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++) {
        uint64_t column_strips = simd->layer_strips(job), strips = column_strips * job->from.count;
        for (uint64_t number; task_queue_take(&queue, divide_up(strips, step), &number);) {
            layer_task task = {prepared, job, column_strips, number * step,
                               min_u64(strips, (number + 1) * step)};
            if (job->look.bits == 0)
                simd->fold_fractions(&task);
            else
                simd->sum_layer(grid, &task);
        }
    }
    cpu_publish(pass->sums, grid, points);
}

void PER_FIELD(cpu_run_layer_pass)(backend *self, const layer_pass *pass) {
    const simd_kernels *simd = cpu_simd_kernels(self);
    layer_sweep prepared;
    layer_sweep_prepare(&prepared, pass);
    if (pass->joins_bundle) {
        for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
            for (uint64_t place = 0; place < 2 * job->to.rows; place++)
                join_bundle(job, prepared.weights, place);
        return;
    }
    uint64_t nodes = 0, strips = 0, taken = 0;
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++) {
        nodes += job->children.rows * job->from.count;
        strips += simd->layer_strips(job) * job->from.count;
    }
    if (self->threads == 1 || nodes * NODE_WORK < WORK_FOR_ALL_THREADS) {
        run_layer_tasks(simd, pass, &prepared, TASK_STRIPS, (task_queue){.taken = &taken});
        return;
    }
    uint64_t step = min_u64(TASK_STRIPS, divide_up(strips, (uint64_t)self->threads * TASKS_A_THREAD));
#pragma omp parallel num_threads(self->threads)
    run_layer_tasks(simd, pass, &prepared, step, (task_queue){.taken = &taken});
}
