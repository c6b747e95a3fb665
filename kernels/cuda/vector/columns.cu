/* Making and copying whole columns on the GPU. */
#include "kernels/common/copy.h"
#include "kernels/common/random.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "vector.h"

static __global__ void generate_kernel(const __grid_constant__ random_columns job) {
    for (uint64_t cell = grid_thread(); cell < job.rows * job.count; cell += grid_threads())
        random_store(&job, cell / job.rows, cell % job.rows);
}

void PER_FIELD(cuda_generate)(backend *self, const random_columns *job) {
    launch(self, generate_kernel, blocks_for(job->rows * job->count), *job);
}

/* A block copies a tile of one column; or of many, where a job has few rows. */
enum { THREAD_CELLS = 16, COPY_TILE_CELLS = THREAD_CELLS * BLOCK_THREADS };

/* The usual tile, of adjacent base values. All its loads are in flight at once. False for any other. */
DEVICE bool copy_plainly(const row_copy &job, uint32_t index, uint64_t row) {
    column to = column_of_range(&job.to, index), from = column_of_range(&job.from, index);
    if (job.converts || row + COPY_TILE_CELLS - BLOCK_THREADS >= job.rows || from.is_ext || to.is_ext ||
        job.to.rows.run != job.to.rows.stride || job.from.rows.run != job.from.rows.stride)
        return false;
    fp words[THREAD_CELLS];
    UNROLL
    for (unsigned i = 0; i < THREAD_CELLS; i++)
        words[i] =
            ext_get(column_load_as(&from, job.from.rows.first + row + i * BLOCK_THREADS, false, false), 0);
    UNROLL
    for (unsigned i = 0; i < THREAD_CELLS; i++)
        column_store(&to, job.to.rows.first + row + i * BLOCK_THREADS, ext_from_base(words[i]));
    return true;
}

static __global__ void copy_kernel(const posted_batch<row_copy> jobs) {
    uint64_t block = blockIdx.x;
    const row_copy job = jobs.job_of(&block);
    uint64_t cell = block * COPY_TILE_CELLS + threadIdx.x, index = cell / job.rows, row = cell % job.rows;
    if (index >= job.count || copy_plainly(job, index, row))
        return;
    for (unsigned done = 0; done < COPY_TILE_CELLS && index < job.count; done += BLOCK_THREADS) {
        column to = column_of_range(&job.to, index), from = column_of_range(&job.from, index);
        copy_cell(&job, &to, &from, row);
        if ((row += BLOCK_THREADS) >= job.rows) {
            index += row / job.rows;
            row %= job.rows;
        }
    }
}

void PER_FIELD(cuda_copy_rows)(backend *self, const row_copy *jobs, size_t count) {
    batch<row_copy> all = {};
    for (size_t i = 0; i < count; i++)
        batch_add(self, &all, jobs[i], divide_up(jobs[i].rows * jobs[i].count, COPY_TILE_CELLS));
    descriptor_buffer_post(self);
    launch_grid(self, copy_kernel, all.blocks, BLOCK_THREADS, posted(self, all));
}
