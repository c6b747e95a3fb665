/* A commitment's cells on the GPU. */
#include "kernels/common/cells.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "kernels/cuda/runtime/lanes.cuh"
#include "vector.h"

/* A block fills a tile of one column, with all of a thread's loads in flight at once. */
constexpr unsigned RUNS_A_STEP = (unsigned)BLOCK_THREADS / RUN_ROWS, FILL_STEPS = 32,
                   FILL_RUNS = RUNS_A_STEP * FILL_STEPS;

static __global__ void __launch_bounds__(BLOCK_THREADS) fill_kernel(const posted_batch<cell_fill> jobs) {
    uint64_t block = blockIdx.x;
    const cell_fill job = jobs.job_of(&block);
    uint32_t tiles = divide_up(job.band.runs, FILL_RUNS), index = (uint32_t)block / tiles,
             place = threadIdx.x % RUN_ROWS;
    uint64_t first = (uint64_t)((uint32_t)block % tiles) * FILL_RUNS + threadIdx.x / RUN_ROWS;
    column source = filled_column(&job, index);
    fp words[FILL_STEPS], largest = 0;
    UNROLL
    for (unsigned i = 0; i < FILL_STEPS; i++)
        words[i] = filled_word(&job, &source, first + i * RUNS_A_STEP, place);
    UNROLL
    for (unsigned i = 0; i < FILL_STEPS; i++) {
        uint64_t run = first + i * RUNS_A_STEP, to = band_place(&job.band, index, run);
        largest = max(largest, words[i]);
        if (run < job.band.runs && to < job.band.end)
            ((fp *)job.cells)[to * RUN_ROWS + place] =
                source.is_canonical ? fp_from_canonical(words[i]) : words[i];
    }
    report_words(job.saw_bad_word, largest);
}

void PER_FIELD(cuda_fill_cells)(backend *self, const cell_fill *jobs, size_t count) {
    batch<cell_fill> all = {};
    for (const cell_fill *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, divide_up(job->band.runs, FILL_RUNS) * job->band.columns);
    descriptor_buffer_post(self);
    launch_grid(self, fill_kernel, all.blocks, BLOCK_THREADS, posted(self, all));
}

/* A warp takes a unit at a time, and a lane two adjacent places of it. */
constexpr unsigned LANE_PLACES = (unsigned)RUN_ROWS / WARP_LANES, COLUMNS_IN_FLIGHT = 8;

struct alignas(LANE_PLACES * sizeof(fp)) lane_cells {
    fp words[LANE_PLACES];
};

/* Adds two columns, each times a weight. A trim sum takes two products. */
DEVICE void add_weighted_pair(ext_sum *sum, const ext *weights, fp first, fp second) {
    UNROLL
    for (int k = 0; k < EXT_DEGREE; k++)
        sum->coefficients[k] = fp_sum_trim(
            fp_sum_add_product(fp_sum_add_product(sum->coefficients[k], ext_get(weights[0], k), first),
                               ext_get(weights[1], k), second));
}

template <unsigned KINDS>
DEVICE void sum_unit(ext (&totals)[BAND_TERMS][LANE_PLACES], const band_job &job, uint64_t number) {
    band_unit unit = unit_of_band(&job.band, number);
    const lane_cells *cells = (const lane_cells *)job.cells + lane_index();
    ext_sum sums[KINDS][LANE_PLACES] = {};
    for (uint32_t first = unit.first; first < unit.end; first += COLUMNS_IN_FLIGHT) {
        lane_cells loaded[COLUMNS_IN_FLIGHT] = {};
        UNROLL
        for (unsigned i = 0; i < COLUMNS_IN_FLIGHT; i++)
            if (first + i < unit.end)
                loaded[i] = cells[band_place(&job.band, first + i, unit.run) * WARP_LANES];
        UNROLL
        for (unsigned i = 0; i < COLUMNS_IN_FLIGHT && first + i < unit.end; i += 2) {
            UNROLL
            for (unsigned kind = 0; kind < KINDS; kind++) {
                ext weights[] = {load_element(&job.weights[first + i][kind]),
                                 load_element(&job.weights[min(first + i + 1, unit.end - 1)][kind])};
                UNROLL
                for (unsigned place = 0; place < LANE_PLACES; place++)
                    add_weighted_pair(&sums[kind][place], weights, loaded[i].words[place],
                                      loaded[i + 1].words[place]);
            }
        }
    }
    ext own = own_factor(&job.factors, unit.run);
    UNROLL
    for (unsigned term = 0; term < (KINDS > 1 ? BAND_TERMS : 1); term++) {
        ext factor = term < 2 ? own : factor_before(&job.factors, unit.run);
        UNROLL
        for (unsigned place = 0; place < LANE_PLACES; place++)
            totals[term][place] =
                ext_add(totals[term][place], ext_mul(ext_sum_reduce(&sums[term > 0][place]), factor));
    }
}

/* Some 2^17 cells a block, which pay for its atomic additions. */
INLINE uint64_t units_of_a_block(const run_band *band) {
    return BLOCK_WARPS * (8 * UNIT_COLUMNS / (min_u32(band->columns, UNIT_COLUMNS) + COLUMNS_IN_FLIGHT));
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    band_sum_kernel(const __grid_constant__ job_list<band_job> jobs) {
    __shared__ band_job job;
    __shared__ ext of_warps[BLOCK_WARPS][BAND_TERMS * RUN_ROWS];
    uint64_t block = jobs.fetch(&job), units = units_of_a_block(&job.band);
    uint64_t end = min_u64((block + 1) * units, band_units(&job.band));
    ext totals[BAND_TERMS][LANE_PLACES] = {};
    for (uint64_t number = block * units + warp_index(); number < end; number += BLOCK_WARPS) {
        if (job.has_second_weights)
            sum_unit<2>(totals, job, number);
        else
            sum_unit<1>(totals, job, number);
    }
    UNROLL
    for (unsigned i = 0; i < BAND_TERMS * LANE_PLACES; i++)
        of_warps[warp_index()][i / LANE_PLACES * RUN_ROWS + lane_index() * LANE_PLACES + i % LANE_PLACES] =
            totals[i / LANE_PLACES][i % LANE_PLACES];
    __syncthreads();
    for (unsigned word = threadIdx.x; word < BAND_TERMS * RUN_ROWS * ELEMENT_LIMBS; word += BLOCK_THREADS) {
        uint64_t sum = 0;
        for (unsigned warp = 0; warp < BLOCK_WARPS; warp++)
            sum += of_warps[warp][word / ELEMENT_LIMBS].limbs[word % ELEMENT_LIMBS];
        add_to_word(&job.sums[word], sum);
    }
}

void PER_FIELD(cuda_sum_bands)(backend *self, const band_job *jobs, size_t count) {
    batch<band_job> all = {};
    for (const band_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, divide_up(band_units(&job->band), units_of_a_block(&job->band)));
    launch_grid(self, band_sum_kernel, all.blocks, BLOCK_THREADS, post_list(self, all));
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    band_weight_kernel(const __grid_constant__ job_list<band_job> jobs) {
    __shared__ band_job job;
    uint64_t number = jobs.fetch(&job) * BLOCK_THREADS + threadIdx.x;
    if (number < band_units(&job.band))
        weigh_unit(&job, number);
}

void PER_FIELD(cuda_weigh_bands)(backend *self, const band_job *jobs, size_t count) {
    batch<band_job> all = {};
    for (const band_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job, blocks_for(band_units(&job->band)));
    launch_grid(self, band_weight_kernel, all.blocks, BLOCK_THREADS, post_list(self, all));
}

/* A thread a run, whose cells it loads an element's worth at a time. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    run_fold_kernel(const __grid_constant__ run_fold job) {
    if (grid_thread() >= job.runs)
        return;
    const ext *cells = (const ext *)job.cells + grid_thread() * (RUN_ROWS / EXT_DEGREE);
    ext_sum sum = ext_sum_zero();
    UNROLL
    for (unsigned place = 0; place < RUN_ROWS; place += 2) {
        ext words = load_element(cells + place / EXT_DEGREE);
        add_weighted_pair(&sum, &job.weights[place], ext_get(words, place % EXT_DEGREE),
                          ext_get(words, place % EXT_DEGREE + 1));
    }
    job.out[grid_thread()] = ext_sum_reduce(&sum);
}

void PER_FIELD(cuda_fold_runs)(backend *self, const run_fold *job) {
    launch_grid(self, run_fold_kernel, blocks_for(job->runs), BLOCK_THREADS, *job);
}

/* A thread takes two adjacent places of all lanes. */
static __global__ void __launch_bounds__(BLOCK_THREADS)
    lane_sum_kernel(const __grid_constant__ lane_sum job) {
    uint64_t pitch = job.length / LANE_PLACES;
    if (grid_thread() >= pitch)
        return;
    const lane_cells *cells = (const lane_cells *)job.cells + grid_thread();
    ext_sum sums[LANE_PLACES] = {};
#pragma unroll(COLUMNS_IN_FLIGHT / 2)
    for (uint64_t lane = 0; lane < job.count; lane += 2) {
        uint64_t second = min_u64(lane + 1, job.count - 1);
        lane_cells loaded[] = {cells[lane * pitch], cells[second * pitch]};
        ext weights[] = {load_element(job.weights + lane), load_element(job.weights + second)};
        UNROLL
        for (unsigned place = 0; place < LANE_PLACES; place++)
            add_weighted_pair(&sums[place], weights, loaded[0].words[place],
                              second > lane ? loaded[1].words[place] : 0);
    }
    UNROLL
    for (unsigned place = 0; place < LANE_PLACES; place++) {
        ext *out = job.out + grid_thread() * LANE_PLACES + place;
        *out = ext_add(ext_sum_reduce(&sums[place]), job.adds ? *out : element_zero());
    }
}

void PER_FIELD(cuda_sum_lanes)(backend *self, const lane_sum *job) {
    launch_grid(self, lane_sum_kernel, blocks_for(job->length / LANE_PLACES), BLOCK_THREADS, *job);
}

static __global__ void pick_kernel(const __grid_constant__ pick_job job) {
    uint32_t words = picked_words(&job), word = grid_thread();
    if (word < job.count * words)
        pick_word(&job, word / words, word % words);
}

void PER_FIELD(cuda_pick)(backend *self, const pick_job *job) {
    launch_grid(self, pick_kernel, blocks_for(job->count * picked_words(job)), BLOCK_THREADS, *job);
}

static __global__ void reversed_sum_kernel(const __grid_constant__ reversed_sum job) {
    if (grid_thread() < job.rows)
        add_reversed_row(&job, grid_thread());
}

void PER_FIELD(cuda_add_reversed)(backend *self, const reversed_sum *job) {
    launch_grid(self, reversed_sum_kernel, blocks_for(job->rows), BLOCK_THREADS, *job);
}

static __global__ void digit_kernel(const __grid_constant__ digit_job job) {
    if (grid_thread() < job.rows)
        write_row_digits(&job, grid_thread());
}

void PER_FIELD(cuda_write_digits)(backend *self, const digit_job *job) {
    launch_grid(self, digit_kernel, blocks_for(job->rows), BLOCK_THREADS, *job);
}
