/* What the interpreter and compiled code share: a thread's point, reading columns there, and adding up. */
#pragma once

#include "job.h"
#include "kernels/common/column.h"
#include "kernels/common/eq.h"
#include "kernels/common/selector.h"
#include "kernels/cuda/runtime/lanes.cuh"

/* A column's value at a point is the weighted sum of a subcube's vertices. Padding weighs nothing. */
struct point {
    uint64_t first_row;
    unsigned vertices; /* that are not padding */
    fp weights[MAX_CORNERS];
};

/* For small `factor` only. */
DEVICE fp fp_from_signed(int factor) {
    return fp_from_canonical(factor < 0 ? FP_MODULUS - (fp)-factor : (fp)factor);
}

DEVICE point point_of(const program_job *job, unsigned index) {
    int s = index % (job->degree + 1), t = index / (job->degree + 1);
    return {0,
            0,
            {fp_from_signed((1 - s) * (1 - t)), fp_from_signed(s * (1 - t)), fp_from_signed((1 - s) * t),
             fp_from_signed(s * t)}};
}

DEVICE point point_in_subcube(const program_job *job, point at, uint64_t subcube) {
    at.first_row = vertex_row(&job->look, subcube, 0);
    UNROLL
    for (unsigned i = 0; i < MAX_CORNERS; i++) {
        bool is_real = i < 1u << job->look.bits && vertex_row(&job->look, subcube, i) < job->look.rows;
        at.vertices += is_real;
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

/* A pattern takes more registers, which its caller has to save. So the selectors have a function of their
 * own. */
template <bool IS_PATTERN> CALLED ext read_unstored(const program_job *job, point at, unsigned selector) {
    ext_sum sum = ext_sum_zero();
#pragma unroll 1
    for (unsigned i = 0; i < at.vertices; i++) {
        uint64_t row = at.first_row + i * job->look.vertex_step;
        ext value = IS_PATTERN ? pattern_at(&job->selectors, selector - SELECTOR_COUNT, row)
                               : *selector_address(&job->selectors, selector, row);
        ext_sum_add_scaled(&sum, value, EXT_DEGREE, one_of_four(at.weights, i));
    }
    return ext_sum_reduce(&sum);
}

DEVICE void add_weighted(ext_sum *total, fp value, ext weight) {
    ext_sum_add_scaled(total, weight, EXT_DEGREE, value);
}

DEVICE void add_weighted(ext_sum *total, ext value, ext weight) {
    ext_factor factor = ext_prepare(weight);
    ext_sum_add_terms(total, value, EXT_DEGREE, &factor);
}

/* A thread's place in its job's plan. */
struct thread_place {
    unsigned lane, lanes, point_index;
    uint64_t subcube, stride;
    bool is_idle; /* it only fills up the last block */
};

DEVICE thread_place place_of_thread(const program_job *job, unsigned thread, unsigned subcubes_at_once) {
    const thread_plan *plan = &job->threads;
    unsigned lanes = 1u << plan->lane_bits, lane = thread % lanes, row = thread >> plan->lane_bits;
    uint64_t slice = row / plan->points, tile = lanes * subcubes_at_once;
    bool is_idle = slice >= plan->slices;
    return {lane,
            lanes,
            unknown_point(job->known, job->degree, row % plan->points),
            is_idle ? plan->end_subcube : plan->first_subcube + slice * tile + lane,
            plan->slices * tile,
            is_idle};
}

/* What a subcube adds to the sums, given the value of some pieces there. */
DEVICE ext summand_of(const program_job *job, ext value, uint64_t subcube, bool has_first_piece) {
    if (has_first_piece)
        value = ext_sub(value, job->at_zero);
    if (job->eq_factors)
        value = ext_mul(value, eq_at(job->eq_factors, job->rest_variables, row_map_at(job->rest, subcube)));
    return value;
}

DEVICE void add_limb(const program_job *job, const thread_place &place, unsigned limb, uint32_t value) {
    if (!place.is_idle)
        atomicAdd((unsigned long long *)&job->sums[place.point_index * ELEMENT_LIMBS + limb], value);
}

/* Whole warps call this. A slice adds one limb to each word. */
DEVICE void add_to_sums(const program_job *job, const thread_place &place, ext sum) {
    sum = sum_over_lanes(sum, place.lanes);
    for (unsigned limb = place.lane; limb < ELEMENT_LIMBS; limb += place.lanes)
        add_limb(job, place, limb, one_of_four(sum.limbs, limb));
}
