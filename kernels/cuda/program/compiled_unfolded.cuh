/* Generated code on stored columns, or on a skip's samples. A thread takes one group. A value is an fp where it
 * is known to lie in the base field, as most are, and else a wide. */
#pragma once

#include "point.cuh"
#include "words.cuh"

typedef words wide;

DEVICE wide wide_of(ext a) {
#define OF(k) a.FP_COEFFICIENTS[k]
    return {EACH_COEFFICIENT(OF)};
#undef OF
}

DEVICE ext ext_of(wide a) {
#define OF(k) a.c[k]
    return {.FP_COEFFICIENTS = {EACH_COEFFICIENT(OF)}};
#undef OF
}

CALLED wide wide_product(wide a, wide b) { return wide_of(ext_mul(ext_of(a), ext_of(b))); }

CALLED ext_sum plus_weighted(ext_sum total, wide value, wide weight) {
    add_weighted(&total, ext_of(value), ext_of(weight));
    return total;
}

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

struct machine {
    const program_job *job;
    thread_place place;
    point on_grid, at;
    const ext *constants;
    const column *list;
    uint64_t member_step;
    fp quad_weights[MAX_CORNERS]; /* which also bring a value to the internal form */
    ext_sum total; /* of this turn's outputs */
    ext sum = element_zero();
    fp largest = 0;

    METHOD machine(const program_job *shared, unsigned thread)
        : job(shared), place(place_of_thread(job, thread, 1)), on_grid(point_of(job, place.point_index)),
          member_step(job->look.member_step) {
        UNROLL
        for (unsigned i = 0; i < MAX_CORNERS; i++)
            quad_weights[i] = job->columns.is_canonical ? fp_from_canonical(on_grid.weights[i]) : on_grid.weights[i];
    }

    METHOD bool start_turn() {
        at = point_in_group(job, on_grid, place.point_index, place.group);
        total = ext_sum_zero();
        return place.group < job->threads.end_group;
    }

    METHOD void end_turn(bool has_first_piece) {
        sum = ext_add(sum, summand_of(job, ext_sum_reduce(&total), place.group, has_first_piece));
        place.group += place.stride;
    }

    METHOD void finish() {
        report_words(job->saw_bad_word, largest);
        add_to_sums(job, place, sum);
    }

    /* Otherwise all that follows from these would be worked out before the loops, and fill the registers. */
    METHOD void start_piece() {
        constants = (const ext *)opaque((uint64_t)job->constants);
        list = (const column *)opaque((uint64_t)job->columns.list);
    }

    METHOD fp add(fp a, fp b) { return word_add(a, b); }

    METHOD fp sub(fp a, fp b) { return word_sub(a, b); }

    METHOD fp mul(fp a, fp b) { return word_mul(a, b); }

    METHOD wide add(wide a, wide b) {
#define OF(k) word_add(a.c[k], b.c[k])
        return {EACH_COEFFICIENT(OF)};
#undef OF
    }

    METHOD wide sub(wide a, wide b) {
#define OF(k) word_sub(a.c[k], b.c[k])
        return {EACH_COEFFICIENT(OF)};
#undef OF
    }

    METHOD wide mul(wide a, wide b) { return wide_product(a, b); }

    METHOD wide add(wide a, fp b) {
        a.c[0] = word_add(a.c[0], b);
        return a;
    }

    METHOD wide sub(wide a, fp b) {
        a.c[0] = word_sub(a.c[0], b);
        return a;
    }

    METHOD wide mul(wide a, fp b) {
#define OF(k) word_mul(a.c[k], b)
        return {EACH_COEFFICIENT(OF)};
#undef OF
    }

    METHOD wide add(fp a, wide b) { return add(b, a); }

    METHOD wide sub(fp a, wide b) { return sub(wide{a}, b); }

    METHOD wide mul(fp a, wide b) { return mul(b, a); }

    METHOD uint32_t next(uint32_t index) { return __ldg(job->next_places + index); }

    METHOD wide constant(uint32_t index) { return load_words(constants + index); }

    METHOD fp selector(unsigned index) {
        if constexpr (ACCESS == ACCESS_SAMPLES)
            return base_column(sampled_selector(&job->columns, index));
        else
            return ext_get(read_selector(job, at, index), 0);
    }

    template <typename Value> METHOD const Value *first_of(uint32_t index) {
        return (const Value *)__ldg((const uint64_t *)&list[index].data) + at.first_row;
    }

    METHOD wide ext_column(uint32_t index) {
        if constexpr (ACCESS == ACCESS_SAMPLES)
            return load_words(first_of<ext>(index));
        else
            return read_stored<true>(job, at, index);
    }

    /* EXT_DEGREE of a group's members, from member `first` on. */
    METHOD fp_sum plus_members(fp_sum partial, const fp *group, unsigned first) {
#define OF(k) __ldg(group + (first + k) * member_step)
        words members =
            ACCESS == ACCESS_QUADS ? load_words((const ext *)(group + first)) : words{EACH_COEFFICIENT(OF)};
#undef OF
#define OF(k)                                                                                                \
    (largest = max(largest, members.c[k]), partial = word_sum_add_product(partial, members.c[k], quad_weights[first + k]))
        EACH_COEFFICIENT(OF);
#undef OF
        return partial;
    }

    METHOD fp base_column(uint32_t index) {
        if constexpr (ACCESS == ACCESS_STORED) {
            return read_stored<false>(job, at, index).c[0];
        } else if constexpr (ACCESS == ACCESS_SAMPLES) {
            return __ldg(first_of<fp>(index));
        } else {
            const fp *group = first_of<fp>(index);
            fp_sum value = plus_members(fp_sum_zero(), group, 0);
            if constexpr (EXT_DEGREE < MAX_CORNERS)
                value = plus_members(value, group, EXT_DEGREE);
            return word_sum_reduce(word_sum_trim(value));
        }
    }

    template <typename Value> METHOD void output(Value value, uint32_t index) {
        total = plus_weighted(total, value, constant(index));
    }
};
