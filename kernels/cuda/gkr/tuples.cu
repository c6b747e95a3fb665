/* Sweeps over tuples, and the index of those that are listed. */
#include "gkr.h"
#include "kernels/common/tuples.h"
#include "kernels/cuda/runtime/launch.cuh"

/* Atomics on one word of the device's memory take turns. So each line of a block's cache goes to the first
 * sum that asks for it, which is mostly a popular one, and takes its small addends. */
enum { CACHE_LINES = 2048, SMALL_BITS = 8, TASK_ROWS = (int)BLOCK_THREADS * TUPLES_AT_ONCE };

/* With more, a line could wrap. */
constexpr uint64_t MOST_BLOCK_TASKS = (1ull << (32 - SMALL_BITS)) / TASK_ROWS;

struct sum_cache {
    uint32_t owners[CACHE_LINES]; /* 1 plus a sum's place, or 0 */
    uint32_t sums[CACHE_LINES];   /* of its lowest limb */
};

DEVICE bool add_cached(sum_cache *cache, uint32_t place, uint32_t addend) {
    uint32_t line = place % CACHE_LINES, owner = *(volatile uint32_t *)&cache->owners[line];
    if (owner == 0)
        owner = atomicCAS(&cache->owners[line], 0, place + 1);
    if (owner != 0 && owner != place + 1)
        return false;
    atomicAdd(&cache->sums[line], addend);
    return true;
}

DEVICE void add_limbs(sum_cache *cache, const limb_store &sums, uint32_t place, ext value) {
    if (value.limbs[0] >> SMALL_BITS || !add_cached(cache, place, value.limbs[0]))
        add_to_word(&sums.words[place], value.limbs[0]);
    UNROLL
    for (unsigned limb = 1; limb < ELEMENT_LIMBS; limb++)
        if (limb < sums.limbs)
            add_to_word(&sums.words[limb * sums.pitch + place], value.limbs[limb]);
}

/* Adjacent blocks take the same rows, which are then in cache. Only counting has code of its own. */
template <bool COUNTS>
static __global__ void __launch_bounds__(BLOCK_THREADS) sweep_kernel(const __grid_constant__ tuple_job job) {
    __shared__ sum_cache cache;
    for (unsigned line = threadIdx.x; line < CACHE_LINES; line += BLOCK_THREADS)
        cache.owners[line] = cache.sums[line] = 0;
    __syncthreads();
    fp largest = 0;
    uint32_t forms = job.of.form_count, form = blockIdx.x % forms;
    for (uint64_t first = (uint64_t)(blockIdx.x / forms) * TASK_ROWS + threadIdx.x; first < job.of.rows;) {
        tuple read[TUPLES_AT_ONCE];
        tuples_read(read, &job.of, &job.of.forms[form], first, BLOCK_THREADS, &largest);
        UNROLL
        for (unsigned i = 0; i < TUPLES_AT_ONCE; i++) {
            uint64_t row = first + i * BLOCK_THREADS;
            if (row >= job.of.rows)
                break;
            tuple_addend addend = {};
            tuple_visit(&addend, &job, COUNTS ? TUPLES_COUNT : job.work, &job.of.forms[form], row, &read[i]);
            UNROLL
            for (unsigned k = 0; k < (COUNTS ? 1 : SKETCH_ARRAYS); k++)
                if (k < addend.count)
                    add_limbs(&cache, job.sums, addend.places[k], addend.value);
        }
        form += gridDim.x;
        first += (uint64_t)(form / forms) * TASK_ROWS;
        form %= forms;
    }
    __syncthreads();
    for (unsigned line = threadIdx.x; line < CACHE_LINES; line += BLOCK_THREADS)
        if (cache.owners[line] != 0)
            add_to_word(&job.sums.words[cache.owners[line] - 1], cache.sums[line]);
    report_words(job.of.saw_bad_word, largest);
}

void PER_FIELD(cuda_sweep_tuples)(backend *self, const tuple_job *job) {
    auto kernel = job->work == TUPLES_COUNT ? sweep_kernel<true> : sweep_kernel<false>;
    uint64_t tasks = divide_up(job->of.rows, TASK_ROWS) * job->of.form_count;
    launch_grid(self, kernel,
                max_u64(blocks_at_once(self, kernel, tasks), divide_up(tasks, MOST_BLOCK_TASKS)),
                BLOCK_THREADS, *job);
}

static __global__ void entry_kernel(const __grid_constant__ tuple_index index) {
    for (uint64_t entry = grid_thread(); entry < index.entries; entry += grid_threads())
        index_entry(&index, entry);
}

static __global__ void slot_kernel(const __grid_constant__ tuple_index index) {
    for (uint64_t slot = grid_thread(); slot < index.slot_count; slot += grid_threads())
        index_slot(&index, slot);
}

void PER_FIELD(cuda_index_tuples)(backend *self, const tuple_index *index) {
    launch(self, entry_kernel, blocks_for(index->entries), *index);
    launch(self, slot_kernel, blocks_for(index->slot_count), *index);
}

static __global__ void counted_kernel(const __grid_constant__ counted_job job) {
    for (uint64_t row = grid_thread(); row < job.rows; row += grid_threads())
        write_count(&job, row);
}

void PER_FIELD(cuda_write_counts)(backend *self, const counted_job *job) {
    launch(self, counted_kernel, blocks_for(job->rows), *job);
}
