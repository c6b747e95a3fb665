/* The GPU's kernels for the field that is being compiled, and the steps that they share. */
#pragma once

#include "cuda.cuh"
#include "kernels/sweep/fold.h"

void PER_FIELD(cuda_run_passes)(backend *self, const table_pass *passes, size_t count);
void PER_FIELD(cuda_merge_fractions)(backend *self, const merge_job *jobs, size_t count);
void PER_FIELD(cuda_run_layer_pass)(backend *self, const layer_pass *pass);
void PER_FIELD(cuda_sum_two_layer_rounds)(backend *self, const struct layer_sweep *s, const layer_pass *pass);
void PER_FIELD(cuda_tally_leaves)(backend *self, const tally_job *job);
void PER_FIELD(cuda_count_indices)(backend *self, const count_job *job);
void PER_FIELD(cuda_grind)(backend *self, const grind_job *job);
void PER_FIELD(cuda_transform)(backend *self, const ntt_job *job);
void PER_FIELD(cuda_extend_groups)(backend *self, const extension_job *jobs, size_t count);
void PER_FIELD(cuda_reduce)(backend *self, const reduce_job *job);
void PER_FIELD(cuda_combine)(backend *self, const combine_job *job);
void PER_FIELD(cuda_fill_eq_table)(backend *self, const eq_table_job *job);
void PER_FIELD(cuda_invert)(backend *self, const invert_job *job);

void PER_FIELD(cuda_fill_eq_factors)(backend *self, ext *factors, const ext *point, unsigned variables);

/* The sums of all programs, and the folds that preamble_takes_fold names. Other kept folds have been queued.
 */
void PER_FIELD(cuda_run_programs)(backend *self, const table_pass *passes, size_t count);

/* Sums one product. If the sweep has an `out`, it also folds and writes back every column. */
void PER_FIELD(cuda_sum_product)(backend *self, const sweep *s, const claim_pass *claim);

/* On the tensor cores, the fold and the sums are launches of their own. */
void PER_FIELD(cuda_fold_on_tensor_cores)(backend *self, const sweep *s);
void PER_FIELD(cuda_sum_on_tensor_cores)(backend *self, const sweep *s, const claim_pass *claim);

DEVICE unsigned lane_index() { return threadIdx.x % WARP_LANES; }

DEVICE unsigned warp_index() { return threadIdx.x / WARP_LANES; }

/* A member of a look group, folded and, if the pass keeps its fold, written back. Padding is zero. */
DEVICE ext fold_corner(const sweep *s, const column *source, uint32_t index, uint64_t group, unsigned corner,
                       fp *largest) {
    const table_pass *pass = &s->pass;
    uint64_t row = grouping_row(&pass->look, group, corner);
    if (group >= pass->look.groups || row >= pass->look.rows)
        return element_zero();
    ext value = fold_row(s, source, row, largest);
    if (pass->out)
        pass->out[index * pass->out_pitch + row] = value;
    return value;
}

/* A warp works on tiles of WARP_LANES groups. A tile's corners pass through a stage in shared memory, whose
 * rows are padded so that neither order has bank conflicts. */
typedef ext stage_row[WARP_LANES + 2];

/* The warp folds one column of a tile, adjacent lanes taking adjacent rows. `stage` may be null. */
DEVICE void fold_tile(const sweep *s, uint32_t index, uint64_t first_group, stage_row *stage, fp *largest) {
    column source = column_at(&s->pass.columns, index);
    unsigned rounds = s->pass.look.bits;
    bool corners_are_adjacent = s->pass.look.member_step == 1;
#pragma unroll 1
    for (unsigned turn = 0; turn < 1u << rounds; turn++) {
        unsigned place = turn * WARP_LANES + lane_index();
        unsigned group = corners_are_adjacent ? place >> rounds : lane_index();
        unsigned corner = corners_are_adjacent ? place & ((1u << rounds) - 1) : turn;
        ext value = fold_corner(s, &source, index, first_group + group, corner, largest);
        if (stage)
            stage[corner][group] = value;
    }
}

DEVICE uint32_t warp_sum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, value);
#else
    for (unsigned distance = WARP_LANES / 2; distance > 0; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
#endif
}

/* A block's sums, in shared memory. All its threads call start, then add for each point, then publish. */
template <unsigned POINTS> struct block_sums {
    unsigned long long words[POINTS * ELEMENT_LIMBS];

    __device__ void start() {
        for (unsigned i = threadIdx.x; i < POINTS * ELEMENT_LIMBS; i += BLOCK_THREADS)
            words[i] = 0;
        __syncthreads();
    }

    /* The warp's adder is 32 bits wide, so limbs go through it in halves. One lane adds for the warp. */
    __device__ void add(unsigned point, ext value) {
        UNROLL
        for (unsigned limb = 0; limb < ELEMENT_LIMBS; limb++) {
            unsigned long long low = warp_sum(value.limbs[limb] & 0xffff);
            unsigned long long high = warp_sum(value.limbs[limb] >> 16);
            if (lane_index() == 0)
                atomicAdd(&words[point * ELEMENT_LIMBS + limb], low + (high << 16));
        }
    }

    __device__ void publish(uint64_t *sums, unsigned points) {
        __syncthreads();
        for (unsigned i = threadIdx.x; i < points * ELEMENT_LIMBS; i += BLOCK_THREADS)
            atomicAdd((unsigned long long *)&sums[i], words[i]);
    }
};
