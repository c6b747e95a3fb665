/* Transforms on the CPU. Each step is one sweep, which the threads share. */
#include "ntt.h"

enum { TASK_TRANSFORMS = 1024, TASK_LINES = 64 };

static void find_small_roots(fp roots[SMALL_ROOTS], bool is_inverse) {
    fp root = is_inverse ? fp_inverse(fp_root(MAX_SKIP_BITS)) : fp_root(MAX_SKIP_BITS);
    roots[0] = FP_ONE;
    for (unsigned i = 1; i < SMALL_ROOTS; i++)
        roots[i] = fp_mul(roots[i - 1], root);
}

/* `root` generates the subgroup of the whole transform. */
static void find_block_roots(ntt_step *step, const ntt_job *job, fp root) {
    unsigned below = step->low - coefficient_bits(&job->columns),
             done = job->columns.bits - below - step->bits;
    step->shift = fp_power(ext_get(job->shift, 0), power_of_two(below));
    root = fp_power(root, power_of_two(below));
    for (unsigned bit = done; bit-- > 0; root = fp_mul(root, root))
        step->bit_roots[bit] = root;
    for (unsigned lane = 0; lane < MOST_LANES; lane++) {
        step->lane_roots[lane] = FP_ONE;
        for (uint64_t block = ntt_block_of(step, lane); block; block &= block - 1)
            step->lane_roots[lane] = fp_mul(step->lane_roots[lane], step->bit_roots[__builtin_ctzll(block)]);
    }
}

static void run_step(backend *self, const ntt_step *step) {
    const simd_kernels *simd = cpu_simd_kernels(self);
    uint64_t words = (uint64_t)step->columns.count << step->word_bits, transforms = words >> step->bits;
#pragma omp parallel for num_threads(self->threads) if (words >= WORK_FOR_ALL_THREADS)
    for (uint64_t first = 0; first < transforms; first += TASK_TRANSFORMS)
        simd->run_ntt_step(step, first, min_u64(transforms, first + TASK_TRANSFORMS));
}

static void scale_by_powers(const backend *self, const ntt_job *job) {
    uint64_t lines = lines_of(&job->columns), all = lines * job->columns.count,
             count = min_u64(lines, TASK_LINES);
#pragma omp parallel for num_threads(self->threads) if (all << LINE_BITS >= WORK_FOR_ALL_THREADS)
    for (uint64_t first = 0; first < all; first += count) {
        fp powers[TASK_LINES];
        scale_lines(job, (uint32_t)(first / lines), first % lines, (unsigned)count, powers);
    }
}

/* The first step takes what is over, so that only the last has its parts closer than a vector. */
void PER_FIELD(cpu_transform)(backend *self, const ntt_job *job) {
    unsigned left = job->columns.bits, lowest = coefficient_bits(&job->columns);
    fp root = job->is_inverse ? fp_inverse(fp_root(left)) : fp_root(left);
    ntt_step step = {job->columns, lowest + left, .scale = ext_get(job->scale, 0),
                     .saw_bad_word = job->saw_bad_word};
    find_small_roots(step.roots, job->is_inverse);
    do {
        step.bits = left ? (left - 1) % MAX_STEP_BITS + 1 : 0;
        left -= step.bits;
        step.low = lowest + left;
        find_block_roots(&step, job, root);
        run_step(self, &step);
        go_on_in_place(&step.columns);
        step.scale = FP_ONE;
    } while (left > 0);
    if (ext_get(job->ratio, 0) != FP_ONE)
        scale_by_powers(self, job);
}

void PER_FIELD(cpu_find_extension_tables)(extension_tables *tables, unsigned bits) {
    find_small_roots(tables->roots, false);
    find_coset_factors(&tables->factors, bits);
    for (unsigned i = 0; i < 1u << bits; i++)
        tables->reversed[i] = (uint8_t)reverse_bits(i, bits);
}
