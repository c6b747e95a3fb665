/* Building trees of fractions. A block makes a tile of one layer, and in shared memory the next few. */
#include "gkr.h"
#include "kernels/common/fractions.h"
#include "kernels/cuda/runtime/batch.cuh"

/* The last layer of a tile still fills a warp. */
enum { TILE_NODES = WARP_LANES << (MAX_MERGED_LAYERS - 1), THREAD_NODES = TILE_NODES / BLOCK_THREADS };

static __host__ __device__ uint64_t tiles_of_column(const merge_job *job) {
    return divide_up(job->split.subcubes << (job->split.bits - 1), TILE_NODES);
}

/* The row of a tile's node in a layer, which is past its end for a subcube that does not exist. */
DEVICE uint64_t row_in_layer(const merge_job *job, uint64_t tile, unsigned layer, unsigned place) {
    if (job->split.subcube_step != 1)
        return tile * (TILE_NODES >> layer) + place;
    unsigned subcubes = TILE_NODES >> (job->split.bits - 1);
    uint64_t subcube = tile * subcubes + (place & (subcubes - 1));
    return subcube < job->split.subcubes ? subcube + place / subcubes * job->split.vertex_step : UINT64_MAX;
}

/* A thread's share of a tile's first layer, whose children are all on their way at once. */
DEVICE void read_children(fraction (&children)[2 * THREAD_NODES], const merge_job *job, uint32_t index,
                          uint64_t tile) {
    subcube_split pairs = merged_pairs(job, 0);
    bool is_real[2 * THREAD_NODES];
    UNROLL
    for (unsigned i = 0; i < 2 * THREAD_NODES; i++) {
        uint64_t row = row_in_layer(job, tile, 0, i / 2 * BLOCK_THREADS + threadIdx.x);
        is_real[i] = row < pairs.subcubes && vertex_row(&pairs, row, i % 2) < pairs.rows;
        if (is_real[i])
            children[i] = fraction_load(&job->from, index, vertex_row(&pairs, row, i % 2));
    }
    fp largest = 0;
    UNROLL
    for (unsigned i = 0; i < 2 * THREAD_NODES; i++)
        children[i] = is_real[i] ? fraction_convert(&job->from, children[i], &largest) : fraction_padding();
    report_words(job->saw_bad_word, largest);
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 7)
    merge_kernel(const __grid_constant__ job_list<merge_job> jobs) {
    __shared__ ext numerators[2 * TILE_NODES], denominators[2 * TILE_NODES]; /* layer after layer */
    __shared__ merge_job job;
    uint64_t block = jobs.fetch(&job);
    uint32_t tiles = tiles_of_column(&job), index = (uint32_t)block / tiles, tile = (uint32_t)block % tiles;
    auto add = [&](unsigned layer, unsigned first, unsigned place, const fraction *children) {
        fraction node = fraction_add(children[0], children[1], EXT_DEGREE);
        uint64_t row = row_in_layer(&job, tile, layer, place), rows = job.to[layer].rows;
        if (row < rows && job.to[layer].first) {
            stored_numerators(job.to[layer], index)[row] = node.numerator;
            stored_numerators(job.to[layer], index)[rows + row] = node.denominator;
        }
        numerators[first + place] = node.numerator;
        denominators[first + place] = node.denominator;
    };
    fraction children[2 * THREAD_NODES];
    read_children(children, &job, index, tile);
    UNROLL
    for (unsigned i = 0; i < THREAD_NODES; i++)
        add(0, 0, i * BLOCK_THREADS + threadIdx.x, children + 2 * i);
    for (unsigned layer = 1, first = 0, nodes = TILE_NODES; layer < job.split.bits;
         layer++, first += nodes, nodes /= 2) {
        __syncthreads();
        if (threadIdx.x >= nodes / 2)
            continue;
        UNROLL
        for (unsigned i = 0; i < 2; i++) {
            unsigned child = job.split.subcube_step != 1 ? 2 * threadIdx.x + i : threadIdx.x + i * nodes / 2;
            children[i] = {numerators[first + child], denominators[first + child]};
        }
        add(layer, first + nodes, threadIdx.x, children);
    }
}

void PER_FIELD(cuda_merge_fractions)(backend *self, const merge_job *jobs, size_t count) {
    batch<merge_job> all = {};
    for (const merge_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, tiles_of_column(job) * job->from.count);
    launch_grid(self, merge_kernel, all.blocks, BLOCK_THREADS, post_list(self, all));
}
