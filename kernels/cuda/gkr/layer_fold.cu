/* Folding a layer of fractions in a launch of its own. */
#include "kernels/cuda/runtime/batch.cuh"
#include "kernels/cuda/sumcheck/fold_matrix.cuh"
#include "passes.cuh"

/* A large launch's warps take several turns, which share the fetching of their job. */
constexpr unsigned MOST_WARP_TURNS = 8;

/* A thread takes a child's numerator or its denominator. */
static __global__ void fold_kernel(const __grid_constant__ layer_sweep s,
                                   const __grid_constant__ job_list<layer_job> jobs) {
    __shared__ layer_job job;
    admit_next_kernel();
    uint64_t cell = jobs.fetch(&job) * (BLOCK_THREADS / 2) + threadIdx.x % (BLOCK_THREADS / 2),
             rows = job.fold.subcubes << job.children.bits;
    if (cell >= rows * job.from.count)
        return;
    bool is_denominator = threadIdx.x >= BLOCK_THREADS / 2;
    uint32_t index = cell / rows, child = cell & ((1u << job.children.bits) - 1);
    uint64_t parent = (cell - index * rows) >> job.children.bits;
    folded_numerator(&job, index, parent, child)[is_denominator * job.to.rows] =
        folded_part(&job, s.weights, index, parent, child, is_denominator);
}

static __global__ void bundle_kernel(const __grid_constant__ layer_sweep s,
                                     const __grid_constant__ job_list<layer_job> jobs,
                                     unsigned block_values) {
    __shared__ layer_job job;
    uint64_t first = jobs.fetch(&job) * block_values, end = min_u64(first + block_values, 2 * job.to.rows);
    for (uint64_t place = first + threadIdx.x; place < end; place += BLOCK_THREADS)
        join_bundle(&job, s.weights, place);
}

static void join_trees(backend *self, const layer_sweep *s, const layer_pass *pass) {
    uint64_t values = 0;
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        values += 2 * job->to.rows;
    unsigned block_values =
        min_u64(divide_up(blocks_for(values), MAX_BLOCKS / 2), MOST_WARP_TURNS) * BLOCK_THREADS;
    batch<layer_job> all = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        batch_add(self, &all, *job, divide_up(2 * job->to.rows, block_values));
    launch_grid(self, bundle_kernel, all.blocks, BLOCK_THREADS, *s, post_list(self, all), block_values);
}

/* A row of lanes takes a child, and a lane every fourth of its vertices. So eight lanes read one line. */
constexpr unsigned TURN_PARENTS = LANE_ROWS, LANE_VERTICES = (1 << TENSOR_LAYER_ROUNDS) / ROW_LANES;

using child_part = tile_part<landing<ELEMENT_LIMBS, TENSOR_LAYER_ROUNDS, true>, ROW_LANES, false>;

struct child_slices {
    uint32_t words[2][child_part::WORDS]; /* of two parents, half a turn apart */

    /* Words need no check: building the tree has seen them all. */
    METHOD void load(const subcube_split &fold, const column &source, uint64_t parent, fp padding) {
        auto load_as = [&](bool is_ext, bool is_aligned) {
            UNROLL
            for (unsigned i = 0; i < 2 * LANE_VERTICES; i++) {
                uint64_t own = parent + i / LANE_VERTICES * (TURN_PARENTS / 2);
                uint64_t row = vertex_row(&fold, own, i % LANE_VERTICES * ROW_LANES + lane_in_row());
                ext value = own < fold.subcubes && row < fold.rows
                                ? column_load_as(&source, row, is_ext, is_aligned)
                                : ext_from_base(padding);
                memcpy(&words[i / LANE_VERTICES][i % LANE_VERTICES * ELEMENT_LIMBS], value.limbs,
                       sizeof value);
            }
        };
        if (source.is_ext && source.is_aligned)
            load_as(true, true);
        else
            load_as(source.is_ext, false);
    }

    METHOD void store(const layer_job &job, ext *out, const column &source, uint64_t parent,
                      const fold_matrix &matrix) const {
        uint32_t limbs[2];
        fold_two_subcubes(limbs, words[0], words[1], matrix, source);
        UNROLL
        for (unsigned i = 0; i < 2; i++)
            if (parent + i * (TURN_PARENTS / 2) < job.fold.subcubes)
                out[2 * parent + i * TURN_PARENTS].limbs[lane_in_row()] = limbs[i];
    }
};

static __host__ __device__ uint64_t column_blocks(const layer_job &job, unsigned warp_turns) {
    return divide_up(job.fold.subcubes, BLOCK_WARPS * warp_turns * TURN_PARENTS);
}

static __global__ void __launch_bounds__(BLOCK_THREADS, 6)
    tensor_fold_kernel(const __grid_constant__ layer_sweep s,
                       const __grid_constant__ job_list<layer_job> jobs, unsigned warp_turns) {
    __shared__ layer_job job;
    __shared__ fold_matrix matrix;
    admit_next_kernel();
    build_matrix<child_part>(&matrix, s.weights);
    uint32_t block = jobs.fetch(&job), blocks = column_blocks(job, warp_turns), index = block / blocks,
             child = lane_row() % 2;
    child_columns view = child_columns_of(&job, child);
    column p = column_of_run(&view.nodes.numerators, index),
           q = column_of_run(&view.nodes.denominators, index);
    ext *out = stored_numerators(job.to, index) + child;
    uint64_t first =
        ((uint64_t)(block - index * blocks) * warp_turns * BLOCK_WARPS + warp_index()) * TURN_PARENTS;
#pragma unroll 1
    for (unsigned turn = 0; turn < warp_turns && first < job.fold.subcubes;
         turn++, first += BLOCK_WARPS * TURN_PARENTS) {
        uint64_t parent = first + lane_row() / 2;
        child_slices numerators, denominators;
        numerators.load(view.fold, p, parent, 0);
        denominators.load(view.fold, q, parent, q.is_canonical ? 1 : FP_ONE);
        numerators.store(job, out, p, parent, matrix);
        denominators.store(job, out + job.to.rows, q, parent, matrix);
    }
}

static void fold_on_tensor_cores(backend *self, const layer_sweep *s, const layer_pass *pass) {
    uint64_t blocks = 0;
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        blocks += column_blocks(*job, 1) * job->from.count;
    unsigned warp_turns = min_u64(divide_up(blocks, MAX_BLOCKS), MOST_WARP_TURNS);
    batch<layer_job> all = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        if (job->look.bits > 0)
            batch_add(self, &all, *job, column_blocks(*job, warp_turns) * job->from.count);
    launch_grid(self, tensor_fold_kernel, all.blocks, BLOCK_THREADS, *s, post_list(self, all), warp_turns);
}

void PER_FIELD(cuda_fold_layer)(backend *self, const layer_sweep *s, const layer_pass *pass, bool folds_all) {
    if (pass->joins_bundle) {
        join_trees(self, s, pass);
        return;
    }
    bool is_on_tensor_cores = folds_all && pass->fold_bits == TENSOR_LAYER_ROUNDS;
    if (is_on_tensor_cores)
        fold_on_tensor_cores(self, s, pass);
    batch<layer_job> all = {};
    for (const layer_job *job = pass->jobs; job < pass->jobs + pass->job_count; job++)
        if (job->look.bits == 0 || (folds_all && !is_on_tensor_cores))
            batch_add(self, &all, *job,
                      blocks_for(2 * (job->fold.subcubes << job->children.bits) * job->from.count));
    launch_grid(self, fold_kernel, all.blocks, BLOCK_THREADS, *s, post_list(self, all));
}
