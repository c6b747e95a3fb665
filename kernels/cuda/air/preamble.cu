#include "kernels/common/eq.h"
#include "kernels/common/fold.h"
#include "preamble.cuh"

/* A block takes a tile of one column, in steps that each have several subcubes a thread in flight. Where a
 * job has too few rows for that, a thread takes one cell. */
enum { STEP_CELLS = 4, STEP_ROWS = STEP_CELLS * BLOCK_THREADS, TILE_ROWS = 4 * STEP_ROWS };

enum vertex_layout { EXT_PAIRS, BASE_QUADS, BASE_APART };

/* A step in which no vertex is padding. */
template <vertex_layout LAYOUT>
DEVICE void fold_step(const fold_job *job, const column *source, ext *out, uint64_t first, fp *largest) {
    static_assert(MAX_CORNERS % EXT_DEGREE == 0, "adjacent vertices load as whole elements");
    constexpr unsigned vertices = LAYOUT == EXT_PAIRS ? 2 : MAX_CORNERS;
    column rows = *source;
    rows.data += first * job->fold.subcube_step * source->stride;
    uint64_t cell_step = BLOCK_THREADS * job->fold.subcube_step * source->stride;
    rows.stride = LAYOUT == BASE_QUADS ? sizeof(ext) : job->fold.vertex_step * source->stride;
    ext stored[STEP_CELLS][vertices];
    UNROLL
    for (unsigned cell = 0; cell < STEP_CELLS; cell++, rows.data += cell_step) {
        UNROLL
        for (unsigned i = 0; i < (LAYOUT == BASE_QUADS ? vertices / EXT_DEGREE : vertices); i++)
            stored[cell][i] = column_load_as(&rows, i, LAYOUT != BASE_APART, true);
    }
    const ext_factor *weights = source->is_canonical ? job->converting_weights : job->weights;
    UNROLL
    for (unsigned cell = 0; cell < STEP_CELLS; cell++) {
        ext_sum sum = ext_sum_zero();
        UNROLL
        for (unsigned i = 0; i < vertices; i++) {
            ext vertex = LAYOUT == BASE_QUADS
                             ? ext_from_base(ext_get(stored[cell][i / EXT_DEGREE], i % EXT_DEGREE))
                             : stored[cell][i];
            watch_words(largest, vertex);
            ext_sum_add_terms(&sum, vertex, LAYOUT == EXT_PAIRS ? EXT_DEGREE : 1, &weights[i]);
        }
        out[first + cell * BLOCK_THREADS] = ext_sum_reduce(&sum);
    }
}

DEVICE void fold_tile(const fold_job *job, uint64_t block) {
    const subcube_split *fold = &job->fold;
    bool is_tiled = fold->subcubes >= STEP_ROWS;
    uint64_t tiles = (fold->subcubes + TILE_ROWS - 1) / TILE_ROWS, cell = block * BLOCK_THREADS + threadIdx.x;
    uint32_t index = is_tiled ? (uint32_t)block / (uint32_t)tiles : (uint32_t)cell / (uint32_t)fold->subcubes;
    if (index >= job->columns.count)
        return;
    uint64_t row =
        is_tiled ? (block - index * tiles) * TILE_ROWS + threadIdx.x : cell - index * fold->subcubes;
    uint64_t end = is_tiled ? min_u64(fold->subcubes, row - threadIdx.x + TILE_ROWS) : row + 1;
    column source = column_at(&job->columns, index);
    ext *out = job->out + index * job->out_pitch;
    fp largest = 0;
    bool has_steps = source.is_ext ? fold->bits == 1 && source.is_aligned : fold->bits == 2;
#pragma unroll 1
    for (; has_steps; row += STEP_ROWS) {
        uint64_t last = row + STEP_ROWS - BLOCK_THREADS;
        if (last >= end || vertex_row(fold, last, (1u << fold->bits) - 1) >= fold->rows)
            break;
        if (source.is_ext)
            fold_step<EXT_PAIRS>(job, &source, out, row, &largest);
        else if (job->columns.is_uniform && fold->subcube_step == MAX_CORNERS)
            fold_step<BASE_QUADS>(job, &source, out, row, &largest);
        else
            fold_step<BASE_APART>(job, &source, out, row, &largest);
    }
#pragma unroll 1
    for (; row < end; row += BLOCK_THREADS)
        out[row] = fold_row_by(fold, job->weights, &source, row, &largest);
    report_words(job->saw_bad_word, largest);
}

/* The eq factors come first, as their chains of products are the longest wait. */
static __global__ void __launch_bounds__(BLOCK_THREADS, 6)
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
    fold_job job = {pass->columns, pass->fold, {}, {}, pass->out, pass->out_pitch, pass->saw_bad_word};
    for (unsigned i = 0; pass->fold.bits > 0 && i < 1u << pass->fold.bits; i++) {
        job.weights[i] = ext_prepare(pass->weights[i]);
        if (pass->columns.list)
            job.converting_weights[i] = ext_prepare(ext_from_canonical(pass->weights[i]));
    }
    uint64_t rows = pass->fold.subcubes, columns = pass->columns.count;
    batch_add(self, &plan->folds, job,
              rows >= STEP_ROWS ? divide_up(rows, TILE_ROWS) * columns : blocks_for(rows * columns));
}

preamble PER_FIELD(preamble_plan)(backend *self, const table_pass *passes, size_t count) {
    preamble plan = {};
    for (const table_pass *pass = passes; pass < passes + count; pass++)
        if (preamble_takes_fold(pass))
            add_fold(self, &plan, pass);
    for (const table_pass *pass = passes; pass < passes + count; pass++)
        for (size_t i = 0; i < pass->claim_count; i++)
            if (!is_product(&pass->claims[i].code) && needs_eq_factors(pass, i))
                batch_add(
                    self, &plan.eqs,
                    {pass->claims[i].sum.eq_factors, pass->claims[i].sum.eq_point, pass->rest_variables},
                    blocks_for(eq_factor_entries(pass->rest_variables)));
    return plan;
}

void PER_FIELD(preamble_run)(backend *self, const preamble *planned) {
    launch_grid(self, preamble_kernel, planned->eqs.blocks + planned->folds.blocks, BLOCK_THREADS,
                posted(self, planned->eqs), posted(self, planned->folds));
}
