/* Building trees of fractions. A block makes a tile of one layer, and in shared memory the next few. */
#include "gkr.h"
#include "kernels/common/fractions.h"
#include "kernels/cuda/runtime/batch.cuh"

/* The last layer of a tile still fills a warp. */
enum { TILE_NODES = WARP_LANES << (MAX_MERGED_LAYERS - 1) };

static __host__ __device__ uint64_t tiles_of_column(const merge_job *job) {
    return divide_up(job->split.subcubes << (job->split.bits - 1), TILE_NODES);
}

/* This thread's row of a layer, which is past its end for a subcube that does not exist. */
DEVICE uint64_t row_in_layer(const merge_job *job, uint64_t tile, unsigned layer) {
    if (job->split.subcube_step != 1)
        return tile * (TILE_NODES >> layer) + threadIdx.x;
    unsigned subcubes = TILE_NODES >> (job->split.bits - 1);
    uint64_t subcube = tile * subcubes + (threadIdx.x & (subcubes - 1));
    return subcube < job->split.subcubes ? subcube + threadIdx.x / subcubes * job->split.vertex_step
                                         : UINT64_MAX;
}

DEVICE void read_children(fraction *children, const merge_job *job, uint32_t index, uint64_t row) {
    subcube_split pairs = merged_pairs(job, 0);
    bool is_real[2];
    UNROLL
    for (unsigned i = 0; i < 2; i++) {
        is_real[i] = row < pairs.subcubes && vertex_row(&pairs, row, i) < pairs.rows;
        if (is_real[i])
            children[i] = fraction_load(&job->from, index, vertex_row(&pairs, row, i));
    }
    fp largest = 0;
    UNROLL
    for (unsigned i = 0; i < 2; i++)
        children[i] = is_real[i] ? fraction_convert(&job->from, children[i], &largest) : fraction_padding();
    report_words(job->saw_bad_word, largest);
}

static __global__ void __launch_bounds__(TILE_NODES)
    merge_kernel(const __grid_constant__ job_list<merge_job> jobs) {
    __shared__ ext numerators[2 * TILE_NODES], denominators[2 * TILE_NODES]; /* layer after layer */
    __shared__ merge_job job;
    uint64_t block = jobs.fetch(&job);
    uint32_t tiles = tiles_of_column(&job), index = (uint32_t)block / tiles, tile = (uint32_t)block % tiles;
    fraction children[2];
    read_children(children, &job, index, row_in_layer(&job, tile, 0));
    for (unsigned layer = 0, first = 0, nodes = TILE_NODES;; first += nodes, nodes /= 2) {
        if (threadIdx.x < nodes) {
            fraction node = fraction_add(children[0], children[1], EXT_DEGREE);
            uint64_t row = row_in_layer(&job, tile, layer), rows = job.to[layer].rows;
            if (row < rows && job.to[layer].first) {
                stored_numerators(job.to[layer], index)[row] = node.numerator;
                stored_numerators(job.to[layer], index)[rows + row] = node.denominator;
            }
            numerators[first + threadIdx.x] = node.numerator;
            denominators[first + threadIdx.x] = node.denominator;
        }
        if (++layer == job.split.bits)
            return;
        __syncthreads();
        UNROLL
        for (unsigned i = 0; i < 2 && threadIdx.x < nodes / 2; i++) {
            unsigned child = job.split.subcube_step != 1 ? 2 * threadIdx.x + i : threadIdx.x + i * nodes / 2;
            children[i] = {numerators[first + child], denominators[first + child]};
        }
    }
}

void PER_FIELD(cuda_merge_fractions)(backend *self, const merge_job *jobs, size_t count) {
    batch<merge_job> all = {};
    for (const merge_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, tiles_of_column(job) * job->from.count);
    launch_grid(self, merge_kernel, all.blocks, TILE_NODES, post_list(self, all));
}
