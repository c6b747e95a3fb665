/* What the interpreter and compiled code share: a thread's point, reading columns there, and adding up. */
#pragma once

#include "job.h"
#include "kernels/cuda/lanes.cuh"
#include "kernels/sweep/column.h"
#include "kernels/sweep/eq.h"

/* A column's value at a point is the weighted sum of a group's members. Padding weighs nothing. */
struct point {
    uint64_t first_row;
    unsigned members; /* that are not padding */
    fp weights[MAX_CORNERS];
};

/* For small `factor` only. */
DEVICE fp fp_from_signed(int factor) {
    return fp_from_canonical(factor < 0 ? FP_MODULUS - (fp)-factor : (fp)factor);
}

DEVICE point point_of(const program_job *job, unsigned index) {
    index = job->sample_step ? 0 : index;
    int s = index % (job->degree + 1), t = index / (job->degree + 1);
    return {0,
            0,
            {fp_from_signed((1 - s) * (1 - t)), fp_from_signed(s * (1 - t)), fp_from_signed((1 - s) * t),
             fp_from_signed(s * t)}};
}

DEVICE point point_in_group(const program_job *job, point at, unsigned index, uint64_t group) {
    at.first_row = grouping_row(&job->look, group, 0) + index * job->sample_step;
    UNROLL
    for (unsigned i = 0; i < MAX_CORNERS; i++) {
        bool is_real = i < 1u << job->look.bits && grouping_row(&job->look, group, i) < job->look.rows;
        at.members += is_real;
        at.weights[i] = is_real ? at.weights[i] : 0;
    }
    return at;
}

/* A new sum takes four products before it must be trimmed. */
template <unsigned CORNERS> DEVICE fp weigh(const fp *corners, const fp *weights) {
    fp_sum sum = fp_sum_zero();
    UNROLL
    for (unsigned i = 0; i < CORNERS; i++)
        sum = fp_sum_add_product(sum, corners[i], weights[i]);
    return fp_sum_reduce(CORNERS > 2 ? fp_sum_trim(sum) : sum);
}

template <unsigned CORNERS> DEVICE ext weigh(const ext *corners, const fp *weights) {
    ext value;
    UNROLL
    for (int k = 0; k < EXT_DEGREE; k++) {
        fp words[CORNERS];
        UNROLL
        for (unsigned i = 0; i < CORNERS; i++)
            words[i] = ext_get(corners[i], k);
        ext_set(&value, k, weigh<CORNERS>(words, weights));
    }
    return value;
}

CALLED ext read_selector(const program_job *job, point at, unsigned selector) {
    if (job->sample_step)
        return column_load_as(&job->columns.list[sampled_selector(&job->columns, selector)], at.first_row,
                              false, false);
    ext_sum sum = ext_sum_zero();
#pragma unroll 1
    for (unsigned i = 0; i < at.members; i++)
        ext_sum_add_scaled(&sum,
                           selector_at(&job->selectors, selector, at.first_row + i * job->look.member_step),
                           EXT_DEGREE, one_of_four(at.weights, i));
    return ext_sum_reduce(&sum);
}

DEVICE void add_weighted(ext_sum *total, fp value, ext weight) {
    ext_sum_add_scaled(total, weight, EXT_DEGREE, value);
}

DEVICE void add_weighted(ext_sum *total, ext value, ext weight) {
    ext_factor factor = ext_prepare(weight);
    ext_sum_add_terms(total, value, EXT_DEGREE, &factor);
}

/* Adds evaluate(point, group) over the thread's groups to its point's sums. Whole warps call this. A slice
 * adds one limb to each word. */
template <typename Evaluate>
DEVICE void sum_over_groups(const program_job *job, unsigned thread, bool has_first_piece,
                            Evaluate evaluate) {
    const thread_plan *plan = &job->threads;
    unsigned lanes = 1u << plan->lane_bits, lane = thread % lanes,
             slice = (thread >> plan->lane_bits) / plan->points;
    unsigned index = unknown_point(job->known, job->degree, (thread >> plan->lane_bits) % plan->points);
    point at = point_of(job, index);
    ext sum = element_zero();
    uint64_t group =
        slice < plan->slices ? plan->first_group + (uint64_t)slice * lanes + lane : plan->end_group;
    for (; group < plan->end_group; group += (uint64_t)plan->slices * lanes) {
        ext value = evaluate(point_in_group(job, at, index, group), group);
        if (has_first_piece)
            value = ext_sub(value, job->at_zero);
        if (job->eq_factors)
            value = ext_mul(value, eq_at(job->eq_factors, job->rest_variables, row_map_at(job->rest, group)));
        sum = ext_add(sum, value);
    }
    sum = sum_over_lanes(sum, lanes);
    for (unsigned limb = lane; limb < ELEMENT_LIMBS && slice < plan->slices && job_has_sums(job);
         limb += lanes)
        atomicAdd((unsigned long long *)&job->sums[index * ELEMENT_LIMBS + limb],
                  one_of_four(sum.limbs, limb));
}
