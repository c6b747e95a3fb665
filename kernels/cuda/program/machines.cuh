/* The interpreter's values, slots and column reads: in the base field, and in the extension. A column's rows
 * are asked for one read ahead, so that the instructions between two reads hide the wait. */
#pragma once

#include "interpret.cuh"
#include "kernels/sweep/fold.h"
#include "point.cuh"

DEVICE uint32_t place_of(const program_job *job, uint32_t read) {
    return read & READS_NEXT_ROW ? __ldg(job->next_places + (read ^ READS_NEXT_ROW)) : read;
}

struct base_machine {
    typedef fp value;
    const interpreter_job *job;
    point at;
    fp *slots;
    const column *list;
    uint64_t member_step;
    fp corners[MAX_CORNERS], largest;
    bool is_canonical;

    METHOD base_machine(const interpreter_job *own, point place, ext *shared, ext *)
        : job(own), at(place), slots((fp *)shared + threadIdx.x), list(job->common.columns.list),
          member_step(job->common.look.member_step), largest(0) {}

    METHOD fp &slot(uint32_t index) { return slots[index * INTERPRETER_THREADS]; }

    METHOD void ask_for(uint32_t read) {
        __builtin_assume(__isGlobal(list));
        column source = list[place_of(&job->common, read)];
        source.data += at.first_row * source.stride;
        source.stride *= member_step;
        is_canonical = source.is_canonical;
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            corners[i] = ext_get(column_load_below(&source, i, at.members, false, false), 0);
    }

    METHOD fp take(instruction) {
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            largest = corners[i] > largest ? corners[i] : largest;
        fp stored = weigh<MAX_CORNERS>(corners, at.weights);
        return is_canonical ? fp_from_canonical(stored) : stored;
    }

    METHOD fp narrow(ext wide) { return ext_get(wide, 0); }

    METHOD ext widen(fp a) { return ext_from_base(a); }

    METHOD bool is_zero(fp a) { return a == 0; }

    METHOD fp apply(instruction step, fp a, fp b) {
        return step.op == OP_MUL ? fp_mul(a, b) : step.op == OP_ADD ? fp_add(a, b) : fp_sub(a, b);
    }
};

/* Of any layout, and through a fold that is not kept. */
CALLED ext read_any(const interpreter_job *job, point at, uint32_t index) {
    column source = column_at(&job->common.columns, index);
    fp largest = 0;
    ext_sum sum = ext_sum_zero();
#pragma unroll 1
    for (unsigned i = 0; i < at.members; i++) {
        uint64_t row = at.first_row + i * job->common.look.member_step;
        ext_sum_add_scaled(&sum, fold_row_by(&job->fold, job->fold_weights, &source, row, &largest),
                           EXT_DEGREE, one_of_four(at.weights, i));
    }
    report_words(job->common.saw_bad_word, largest);
    return ext_sum_reduce(&sum);
}

template <bool SPILLS> struct wide_machine {
    typedef ext value;
    const interpreter_job *job;
    point at;
    ext *slots, *scratch;
    const ext *folded; /* the first member in column 0; null if the columns are stored, or need a fold */
    uint64_t pitch, member_step;
    ext corners[MAX_CORNERS];
    value_level base_up_to;
    static constexpr fp largest = 0;

    METHOD wide_machine(const interpreter_job *own, point place, ext *shared, ext *spare)
        : job(own), at(place), slots(shared + threadIdx.x), scratch(spare), pitch(job->common.columns.pitch),
          member_step(job->common.look.member_step), corners{} {
        bool is_stored = job->common.columns.list, folds = job->fold.bits > 0;
        folded = is_stored || folds ? NULL : job->common.columns.folded + at.first_row;
        base_up_to = is_stored && !folds ? BASE_UNTIL_FOLDED : BASE_ALWAYS;
    }

    METHOD ext &slot(uint32_t index) {
        if (SPILLS && index >= SHARED_SLOTS)
            return scratch[((uint64_t)(index - SHARED_SLOTS) * gridDim.x + blockIdx.x) * INTERPRETER_THREADS +
                           threadIdx.x];
        return slots[index * INTERPRETER_THREADS];
    }

    METHOD void ask_for(uint32_t read) {
        if (!folded) {
            column source = column_at(&job->common.columns, place_of(&job->common, read));
            prefetch_line(source.data + grouping_row(&job->fold, at.first_row, 0) * source.stride);
            return;
        }
        const ext *first = folded + place_of(&job->common, read) * pitch;
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            if (i < at.members)
                corners[i] = load_element(first + i * member_step);
    }

    METHOD ext take(instruction step) {
        if (!folded)
            return read_any(job, at, place_of(&job->common, column_read(step)));
        return at.members > 2 ? weigh<4>(corners, at.weights) : weigh<2>(corners, at.weights);
    }

    METHOD ext narrow(ext wide) { return wide; }

    METHOD ext widen(ext a) { return a; }

    METHOD bool is_zero(ext a) { return element_equal(a, element_zero()); }

    METHOD ext apply(instruction step, ext a, ext b) {
        if (step.op == OP_MUL)
            return ext_mul_typed(a, step.a_level <= base_up_to, b, step.b_level <= base_up_to);
        return step.op == OP_ADD ? ext_add(a, b) : ext_sub(a, b);
    }
};
