/* The frame of generated code, which first defines its field, DEGREE, ACCESS, and BLOCKS for its launch
 * bounds. */
#pragma once

#include "values.cuh"

/* Of any layout. */
template <bool IS_EXT> CALLED wide read_stored(const program_job *job, point at, uint32_t index) {
    column source = job->columns.list[index];
    source.data += at.first_row * source.stride;
    source.stride *= job->look.member_step;
    ext corners[MAX_CORNERS];
    fp largest = 0;
    UNROLL
    for (unsigned i = 0; i < MAX_CORNERS; i++) {
        corners[i] = column_load_below(&source, i, at.members, IS_EXT, source.is_aligned);
        watch_words(&largest, corners[i]);
    }
    report_words(job->saw_bad_word, largest);
    return wide_of(column_convert(&source, weigh<MAX_CORNERS>(corners, at.weights), IS_EXT));
}

constexpr bool ADDS = DEGREE <= 3; /* see on_line */

/* A thread at one group. */
struct machine {
    const program_job *job;
    point at;
    const ext *constants;
    const column *list;
    const char *members[2]; /* of folded column 0 */
    uint64_t pitch_bytes, member_step;
    fp quad_weights[MAX_CORNERS]; /* which also bring a value to the internal form */
    ext_sum total = ext_sum_zero();
    fp third_point_mask, largest = 0;

    METHOD machine(const program_job *shared, point own)
        : job(shared), at(own), member_step(job->look.member_step) {
        const ext *low = job->columns.folded + at.first_row, *high = low + member_step;
        members[0] = (const char *)(ADDS && at.weights[1] == FP_ONE ? high : low);
        members[1] = (const char *)(ADDS && at.weights[1] == 0 ? low : high);
        third_point_mask = at.weights[1] == FP_CONSTANT(3) ? ~(fp)0 : 0;
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            quad_weights[i] = job->columns.is_canonical ? fp_from_canonical(at.weights[i]) : at.weights[i];
    }

    /* Otherwise all that follows from these would be worked out before the loops, and fill the registers. */
    METHOD void start_piece() {
        constants = (const ext *)opaque((uint64_t)job->constants);
        list = (const column *)opaque((uint64_t)job->columns.list);
        pitch_bytes = opaque(job->columns.pitch * sizeof(ext));
    }

    METHOD uint32_t next(uint32_t index) { return __ldg(job->next_places + index); }

    METHOD wide constant(uint32_t index) { return load_wide(constants + index); }

    METHOD wide selector(unsigned index) { return wide_of(read_selector(job, at, index)); }

    /* Low degrees go by additions: point 2 is one slope past the high member, and point 3 two. At 0 and 1
     * both members are the same one. */
    METHOD fp on_line(fp low, fp high) {
        if constexpr (!ADDS)
            return fp_sum_reduce(
                plus_product(plus_product(fp_sum_zero(), low, at.weights[0]), high, at.weights[1]));
        fp slope = fp_sub(high, low), value = fp_add(high, slope);
        return DEGREE < 3 ? value : fp_add(value, slope & third_point_mask);
    }

    template <typename Value> METHOD const Value *first_of(uint32_t index) {
        return (const Value *)__ldg((const uint64_t *)&list[index].data) + at.first_row;
    }

    METHOD wide ext_column(uint32_t index) {
        if constexpr (ACCESS == ACCESS_SAMPLES) {
            return load_wide(first_of<ext>(index));
        } else if constexpr (ACCESS != ACCESS_FOLDED) {
            return read_stored<true>(job, at, index);
        } else {
            wide low = load_wide((const ext *)(members[0] + index * pitch_bytes));
            wide high = load_wide((const ext *)(members[1] + index * pitch_bytes));
#define OF(k) on_line(low.c[k], high.c[k])
            return {EACH_COEFFICIENT(OF)};
#undef OF
        }
    }

    /* EXT_DEGREE of a group's members, from member `first` on. */
    METHOD fp_sum plus_members(fp_sum sum, const fp *group, unsigned first) {
#define OF(k) __ldg(group + (first + k) * member_step)
        wide words =
            ACCESS == ACCESS_QUADS ? load_wide((const ext *)(group + first)) : wide{EACH_COEFFICIENT(OF)};
#undef OF
#define OF(k)                                                                                                \
    (largest = max(largest, words.c[k]), sum = plus_product(sum, words.c[k], quad_weights[first + k]))
        EACH_COEFFICIENT(OF);
#undef OF
        return sum;
    }

    METHOD fp base_column(uint32_t index) {
        if constexpr (ACCESS == ACCESS_STORED) {
            return narrow(read_stored<false>(job, at, index));
        } else if constexpr (ACCESS == ACCESS_SAMPLES) {
            return __ldg(first_of<fp>(index));
        } else {
            const fp *group = first_of<fp>(index);
            fp_sum sum = plus_members(fp_sum_zero(), group, 0);
            if constexpr (EXT_DEGREE < MAX_CORNERS)
                sum = plus_members(sum, group, EXT_DEGREE);
            return fp_sum_reduce(fp_sum_trim(sum));
        }
    }

    template <typename Value> METHOD void output(Value value, uint32_t index) {
        total = plus_weighted(total, value, constant(index));
    }
};

/* Generated. */
DEVICE void run_piece(machine &m, unsigned piece);
DEVICE unsigned first_piece_of(unsigned part);

DEVICE ext run_part(const program_job *job, point at, unsigned part) {
    machine m(job, at);
#pragma unroll 1
    for (unsigned piece = first_piece_of(part), end = first_piece_of(part + 1); piece < end; piece++) {
        m.start_piece();
        run_piece(m, piece);
    }
    report_words(job->saw_bad_word, m.largest);
    return ext_sum_reduce(&m.total);
}

extern "C" __global__ void __launch_bounds__(COMPILED_BLOCK_THREADS, BLOCKS)
    sum_parts(const __grid_constant__ program_job job, bool is_first_module) {
    unsigned part = blockIdx.x / job.threads.blocks, block = blockIdx.x % job.threads.blocks;
    sum_over_groups(
        &job, block * COMPILED_BLOCK_THREADS + threadIdx.x,
        is_first_module && part == 0, [&](point at, uint64_t) __attribute__((always_inline)) {
            return run_part(&job, at, part);
        });
}
