/* Extending the subcubes of a univariate skip. A thread takes one subcube of one column. */
#include "kernels/common/ntt.h"
#include "kernels/cuda/runtime/batch.cuh"
#include "ntt.h"
#include "registers.cuh"

template <unsigned SIZE>
DEVICE void read_subcube(fp (&x)[SIZE], const extension_job &job, uint32_t index, const column &words,
                         uint64_t subcube) {
    const subcube_split &split = job.split;
    uint64_t first = vertex_row(&split, subcube, 0), step = split.vertex_step,
             last = first + (SIZE - 1) * step;
    bool is_whole = last < split.rows, is_plain = is_whole && words.stride == sizeof(fp);
    static_assert(SIZE < EXT_DEGREE || SIZE % EXT_DEGREE == 0, "adjacent vertices load as whole elements");
    if (is_plain && split.subcube_step == SIZE && SIZE >= EXT_DEGREE &&
        (uintptr_t)words.data % sizeof(ext) == 0) {
        UNROLL
        for (unsigned i = 0; i < SIZE; i++)
            x[i] = ext_get(load_element((const ext *)((const fp *)words.data + first) + i / EXT_DEGREE),
                           i % EXT_DEGREE);
    } else if (is_plain && (uintptr_t)words.data % sizeof(fp) == 0) {
        UNROLL
        for (unsigned i = 0; i < SIZE; i++)
            x[i] = __ldg((const fp *)words.data + first + i * step);
    } else if (is_whole && !words.data &&
               selector_is_flat(&job.selectors, index - job.from.count, first, last)) {
        fp word = extended_word(&job, index, &words, first);
        UNROLL
        for (unsigned i = 0; i < SIZE; i++)
            x[i] = word;
    } else {
        fp any[SIZE];
#pragma unroll 2
        for (unsigned i = 0; i < SIZE; i++)
            any[i] = extended_word(&job, index, &words, first + i * step);
        copy_registers(x, any);
    }
}

constexpr __device__ unsigned reversed(unsigned index, unsigned size) {
    return size == 1 ? 0 : index % 2 * (size / 2) + reversed(index / 2, size / 2);
}

template <unsigned SIZE> struct reversal {
    unsigned of[SIZE];

    constexpr __device__ reversal() : of() {
        for (unsigned i = 0; i < SIZE; i++)
            of[i] = reversed(i, SIZE);
    }
};

/* Where a thread's samples go, point by point. */
struct sample_writer {
    char *next;
    uint64_t point_bytes;

    METHOD void write(fp word) {
        __builtin_assume(__isGlobal(next));
        *(fp *)next = word;
        next += point_bytes;
    }
};

/* Two forward transforms give the values back in negated order, so one copy of the code will do. The first
 * finds the coefficients, and each later one the values on a coset. */
template <unsigned SIZE>
DEVICE void write_cosets(sample_writer samples, fp (&x)[SIZE], const coset_factors &factors,
                         bool is_canonical, unsigned end_coset) {
    constexpr reversal<SIZE> order;
    fp coefficients[SIZE];
#pragma unroll 1
    for (unsigned coset = 0;; coset++) {
        transform_registers<false>(x);
        if (coset == 0) {
            UNROLL
            for (unsigned i = 0; i < SIZE; i++)
                coefficients[i] = x[order.of[(SIZE - i) % SIZE]];
        } else {
            UNROLL
            for (unsigned i = 0; i < SIZE; i++)
                samples.write(x[order.of[i]]);
        }
        if (coset + 1 == end_coset)
            return;
        const fp *row = factors.of[coset == 0 ? is_canonical : TO_NEXT_COSET];
        UNROLL
        for (unsigned i = 0; i < SIZE; i++)
            x[i] = coefficients[i] = fp_mul(coefficients[i], row[i]);
    }
}

/* Adjacent threads take a tile's subcubes, and then its columns, so that they write adjacent words. */
template <unsigned SIZE>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    extend_kernel(const posted_batch<extension_job> jobs, const __grid_constant__ coset_factors factors) {
    uint64_t block = blockIdx.x;
    const extension_job &job = jobs.job_of(&block);
    sample_store to = job.to;
    uint64_t thread = block * BLOCK_THREADS + threadIdx.x;
    uint32_t line = thread >> to.tile_bits, index = line % to.count;
    uint64_t subcube = ((uint64_t)(line / to.count) << to.tile_bits) + (thread & ((1u << to.tile_bits) - 1));
    sampled_column wanted = to.columns[index];
    /* The interpreter loads whole elements, so the last subcube is repeated to fill its own. */
    if (subcube >= round_up(job.subcubes, EXT_DEGREE) || wanted.end_coset == 0)
        return;
    fp largest = 0;
#pragma unroll 1
    for (unsigned k = 0; k < (wanted.is_ext ? EXT_DEGREE : 1); k++) {
        column words = extended_words(&job, index, k);
        sample_writer samples = {sample_address(&to, subcube, 0, index) + k * sample_plane_bytes(&to),
                                 sample_point_bytes(&to)};
        fp x[SIZE];
        read_subcube(x, job, index, words, job.first_subcube + min_u64(subcube, job.subcubes - 1));
        UNROLL
        for (unsigned i = 0; i < SIZE; i++)
            largest = max(largest, x[i]);
        if (job.first_coset == 0) {
            fp to_internal = words.is_canonical ? fp_from_canonical(FP_ONE) : FP_ONE;
            UNROLL
            for (unsigned i = 0; i < SIZE; i++)
                samples.write(FP_IS_MONTGOMERY ? fp_mul(x[i], to_internal) : x[i]);
        }
        if (wanted.end_coset > 1)
            write_cosets(samples, x, factors, words.is_canonical, wanted.end_coset);
    }
    report_words(job.saw_bad_word, largest);
}

void PER_FIELD(cuda_extend_subcubes)(backend *self, const extension_job *jobs, size_t count) {
    static void (*const kernels[MAX_SKIP_BITS])(posted_batch<extension_job>, coset_factors) = {
        extend_kernel<2>,  extend_kernel<4>,  extend_kernel<8>,
        extend_kernel<16>, extend_kernel<32>, extend_kernel<64>};
    batch<extension_job> all = {};
    for (const extension_job *job = jobs; job < jobs + count; job++)
        batch_add(self, &all, *job,
                  blocks_for(round_up(job->subcubes, power_of_two(job->to.tile_bits)) * job->to.count));
    descriptor_buffer_post(self);
    coset_factors factors;
    find_coset_factors(&factors, jobs->split.bits);
    launch_grid(self, kernels[jobs->split.bits - 1], all.blocks, BLOCK_THREADS, posted(self, all), factors);
}
