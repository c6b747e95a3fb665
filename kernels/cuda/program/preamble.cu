#include "kernels/sweep/column.h"
#include "kernels/sweep/eq.h"
#include "preamble.cuh"

/* A thread loads this many groups of a column before it uses the first. */
enum { THREAD_CELLS = 4, BLOCK_BITS = 7 };

static_assert(1 << BLOCK_BITS == BLOCK_THREADS);

static __host__ __device__ uint64_t row_tiles(const fold_job *job) {
    return (job->fold.groups + (THREAD_CELLS << job->lane_bits) - 1) >> job->lane_bits >> 2;
}

template <bool IS_EXT, unsigned MEMBERS, unsigned CELLS>
static __device__ __forceinline__ void fold_cells(const fold_job *job, const column *source, ext *out,
                                                  uint64_t first, fp *largest) {
    const grouping fold = job->fold;
    unsigned lanes = 1u << job->lane_bits;
    ext stored[CELLS][MEMBERS];
    UNROLL
    for (unsigned cell = 0; cell < CELLS; cell++) {
        uint64_t group = first + cell * lanes, rows = group < fold.groups ? fold.rows : 0;
        UNROLL
        for (unsigned i = 0; i < MEMBERS; i++)
            stored[cell][i] = column_load_below(source, grouping_row(&fold, group, i),
                                                i < 1u << fold.bits ? rows : 0, IS_EXT, source->is_aligned);
    }
    UNROLL
    for (unsigned cell = 0; cell < CELLS; cell++) {
        ext_sum sum = ext_sum_zero();
        UNROLL
        for (unsigned i = 0; i < MEMBERS; i++) {
            watch_words(largest, stored[cell][i]);
            ext_sum_add_terms(&sum, stored[cell][i], IS_EXT ? EXT_DEGREE : 1, &job->weights[i]);
        }
        if (first + cell * lanes < fold.groups)
            out[first + cell * lanes] = column_convert(source, ext_sum_reduce(&sum), true);
    }
}

static __device__ __forceinline__ void fold_tile(const fold_job *job, uint64_t block) {
    uint64_t tiles = row_tiles(job), lanes = 1u << job->lane_bits;
    uint32_t column_tile = tiles >> 32 ? block / tiles : (uint32_t)block / (uint32_t)tiles;
    uint32_t index = (column_tile << BLOCK_BITS | threadIdx.x) >> job->lane_bits;
    if (index >= job->columns.count)
        return;
    uint64_t first = (block - column_tile * tiles) * THREAD_CELLS * lanes + (threadIdx.x & (lanes - 1));
    column source = column_at(&job->columns, index);
    ext *out = job->out + index * job->out_pitch;
    fp largest = 0;
    if (!source.is_ext) {
        fold_cells<false, MAX_CORNERS, THREAD_CELLS>(job, &source, out, first, &largest);
    } else if (job->fold.bits < 2) {
        fold_cells<true, 2, THREAD_CELLS>(job, &source, out, first, &largest);
    } else {
#pragma unroll 1
        for (unsigned cell = 0; cell < THREAD_CELLS; cell += 2)
            fold_cells<true, MAX_CORNERS, 2>(job, &source, out, first + cell * lanes, &largest);
    }
    report_words(job->saw_bad_word, largest);
}

/* The eq factors come first, as their chains of products are the longest wait. */
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    preamble_kernel(const posted_batch<eq_job> eqs, const posted_batch<fold_job> folds) {
    uint64_t block = blockIdx.x;
    if (block >= eqs.blocks) {
        block -= eqs.blocks;
        const fold_job *job = &folds.job_of(&block);
        fold_tile(job, block);
        return;
    }
    const eq_job *job = &eqs.job_of(&block);
    uint64_t entry = block * BLOCK_THREADS + threadIdx.x;
    if (entry < eq_factor_entries(job->variables))
        job->factors[entry] = eq_factor_entry(job->point, job->variables, entry);
}

static void add_fold(backend *self, preamble *plan, const table_pass *pass) {
    fold_job job = {pass->columns, pass->fold, {}, pass->out, pass->out_pitch, pass->saw_bad_word, 0};
    for (unsigned i = 0; i < 1u << pass->fold.bits; i++)
        job.weights[i] = ext_prepare(pass->fold.bits ? pass->weights[i] : ext_from_base(FP_ONE));
    while (job.lane_bits < BLOCK_BITS && (uint64_t)THREAD_CELLS << job.lane_bits < pass->fold.groups)
        job.lane_bits++;
    batch_add(self, &plan->folds, job,
              row_tiles(&job) * blocks_for((uint64_t)pass->columns.count << job.lane_bits));
}

preamble PER_FIELD(cuda_plan_preamble)(backend *self, const table_pass *passes, size_t count) {
    preamble plan = {};
    for (const table_pass *pass = passes; pass < passes + count; pass++)
        if (preamble_takes_fold(pass))
            add_fold(self, &plan, pass);
    for (const table_pass *pass = passes; pass < passes + count; pass++)
        for (size_t i = 0; i < pass->claim_count; i++)
            if (!is_product(&pass->claims[i].code) && pass->claims[i].eq_point)
                batch_add(self, &plan.eqs,
                          {pass->claims[i].eq_factors, pass->claims[i].eq_point, pass->rest_variables},
                          blocks_for(eq_factor_entries(pass->rest_variables)));
    return plan;
}

void PER_FIELD(cuda_run_preamble)(backend *self, const preamble *planned) {
    launch_grid(self, preamble_kernel, planned->eqs.blocks + planned->folds.blocks, BLOCK_THREADS, 0,
                posted(self, planned->eqs), posted(self, planned->folds));
}
