/* The vocabulary of generated code, which defines ACCESS and its field first. A value is an fp where it is
 * known to lie in the base field, and else an ext. */
#pragma once

#include "point.cuh"

/* NVRTC's time grows faster than a function does, so what is long is called. */
#define CALLED static __device__ __noinline__
#define METHOD __device__ __forceinline__

DEVICE ext widen(fp a) { return ext_from_base(a); }

DEVICE ext widen(ext a) { return a; }

DEVICE fp narrow(ext a) { return ext_get(a, 0); }

/* Hides where a value came from. The optimiser would follow every path through the operands, and there can be
 * exponentially many. */
DEVICE uint32_t opaque(uint32_t word) {
    asm volatile("" : "+r"(word));
    return word;
}

DEVICE uint64_t opaque(uint64_t word) {
    asm volatile("" : "+l"(word));
    return word;
}

DEVICE ext opaque(ext a) {
    UNROLL
    for (int k = 0; k < EXT_DEGREE; k++)
        ext_set(&a, k, opaque(ext_get(a, k)));
    return a;
}

DEVICE fp add(fp a, fp b) { return fp_add(a, b); }

DEVICE ext add(ext a, ext b) { return ext_add(a, b); }

DEVICE ext add(ext a, fp b) {
    ext_set(&a, 0, fp_add(narrow(a), b));
    return a;
}

DEVICE ext add(fp a, ext b) { return add(b, a); }

DEVICE fp sub(fp a, fp b) { return fp_sub(a, b); }

DEVICE ext sub(ext a, ext b) { return ext_sub(a, b); }

DEVICE ext sub(ext a, fp b) {
    ext_set(&a, 0, fp_sub(narrow(a), b));
    return a;
}

DEVICE ext sub(fp a, ext b) { return ext_sub(widen(a), b); }

DEVICE fp mul(fp a, fp b) { return fp_mul(a, b); }

DEVICE ext mul(ext a, fp b) { return ext_scale(a, b); }

DEVICE ext mul(fp a, ext b) { return ext_scale(b, a); }

#ifndef SEGMENT
#define SEGMENT CALLED
#endif
#ifndef MUL
#define MUL CALLED
#endif
MUL ext mul(ext a, ext b) { return ext_mul(a, b); }

MUL ext_sum plus_product(ext_sum sum, ext a, ext b) {
    ext_factor factor = ext_prepare(b);
    ext_sum_add_terms(&sum, a, EXT_DEGREE, &factor);
    return sum;
}

CALLED ext selector_value(const program_job *job, point at, unsigned selector) {
    return read_selector(job, at, selector);
}

template <bool IS_EXT> CALLED ext stored_value(const program_job *job, point at, uint32_t index) {
    fp largest = 0;
    ext value = read_stored<IS_EXT>(job, at, index, &largest);
    report_words(job->saw_bad_word, largest);
    return value;
}

/* The state of one generated function. What it needs of the job, it reads once. */
struct segment {
    const program_job *job;
    point at;
    const ext *constants;
    const column *list;
    const ext *members[2]; /* of folded column 0 */
    uint64_t pitch;
    fp quad_weights[MAX_CORNERS]; /* which also bring a value to the internal form */
    ext_sum total = ext_sum_zero();
    fp largest = 0;

    METHOD segment(const program_job *shared, point own)
        : job(shared), at(own), constants(job->constants), list(job->columns.list),
          pitch(job->columns.pitch) {
        members[0] = job->columns.folded + at.first_row;
        members[1] = members[0] + (at.members > 1 ? job->look.member_step : 0);
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            quad_weights[i] = job->columns.is_canonical ? fp_from_canonical(at.weights[i]) : at.weights[i];
    }

    METHOD uint32_t next(uint32_t index) { return __ldg(job->next_places + index); }

    METHOD ext constant(uint32_t index) { return load_element(constants + index); }

    METHOD ext selector(unsigned index) { return selector_value(job, at, index); }

    METHOD ext ext_column(uint32_t index) {
        if constexpr (ACCESS != ACCESS_FOLDED)
            return stored_value<true>(job, at, index);
        ext corners[] = {load_element(members[0] + index * pitch), load_element(members[1] + index * pitch)};
        return weigh<2>(corners, at.weights);
    }

    METHOD fp base_column(uint32_t index) {
        if constexpr (ACCESS != ACCESS_QUADS)
            return narrow(stored_value<false>(job, at, index));
        const fp *rows = (const fp *)__ldg((const uint64_t *)&list[index].data) + at.first_row;
        fp corners[MAX_CORNERS];
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i += EXT_DEGREE) {
            ext words = load_element((const ext *)(rows + i));
            watch_words(&largest, words);
            UNROLL
            for (int k = 0; k < EXT_DEGREE; k++)
                corners[i + k] = ext_get(words, k);
        }
        return weigh<MAX_CORNERS>(corners, quad_weights);
    }

    METHOD void output(fp value, uint32_t index) {
        ext_sum_add_scaled(&total, constant(index), EXT_DEGREE, value);
    }

    METHOD void output(ext value, uint32_t index) { total = plus_product(total, value, constant(index)); }

    METHOD ext finish() {
        report_words(job->saw_bad_word, largest);
        return ext_sum_reduce(&total);
    }
};

#define EACH_PIECE(first, end) _Pragma("unroll 1") for (unsigned piece = first; piece < end; piece++)

/* Generated: the weighted outputs of one of the module's parts. */
DEVICE ext run_part(const program_job *job, point at, unsigned part);

#ifndef MIN_BLOCKS
#define MIN_BLOCKS 4
#endif
extern "C" __global__ void __launch_bounds__(COMPILED_BLOCK_THREADS, MIN_BLOCKS)
    sum_parts(const __grid_constant__ program_job job, bool is_first_module) {
    unsigned part = blockIdx.x / job.threads.blocks, block = blockIdx.x % job.threads.blocks;
    sum_over_groups(&job, block * COMPILED_BLOCK_THREADS + threadIdx.x, is_first_module && part == 0,
                    [&](point at, uint64_t) { return run_part(&job, at, part); });
}
