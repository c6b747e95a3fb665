/* The sums of a pass over a layer of fractions. The summand is u0 * q1 + u1 * q0, with u0 = a * p0 and
 * u1 = a * p1 + b * q1. eq is a strip's factor, which goes into a and b, times a lane's, which waits until
 * the end. */
#pragma once

#include "kernels/common/eq.h"
#include "simd_fractions.h"

typedef struct layer_sums {
    packed_sum totals[MAX_LAYER_POINTS][PRODUCT_TERMS]; /* of polynomials, not yet wrapped around */
    packed_fraction children[2][MAX_LAYER_POINTS];      /* with u for the numerator */
    packed seen;
    const layer_task *task;
    child_columns views[2];
    unsigned points, lane_bits;
    uint64_t index;                          /* of the last strip's first subcube */
    ext eq_above[CUBESUM_MAX_VARIABLES + 1]; /* of that index's bits from each one on */
} layer_sums;

/* Only the bits that differ from the last strip's are multiplied in again. */
static ext eq_of_strip(layer_sums *self, uint64_t index) {
    const layer_sweep *s = self->task->sweep;
    unsigned differing = 64 - (unsigned)__builtin_clzll((index ^ self->index) | 1);
    for (unsigned bit = min_u32(differing, s->variables); bit-- > self->lane_bits;) {
        ext at_one = ext_mul(self->eq_above[bit + 1], s->point[round_of_bit(self->task->job, bit)]);
        self->eq_above[bit] = index >> bit & 1 ? at_one : ext_sub(self->eq_above[bit + 1], at_one);
    }
    self->index = index;
    return self->eq_above[self->lane_bits];
}

INLINE void weigh_numerator(packed_fraction *nodes, const ext_factor *weights, unsigned child, bool is_base) {
    packed_sum sums[EXT_DEGREE];
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        sums[k] = packed_sum_zero();
    weigh_value(sums, nodes->numerator, &weights[0], !is_base, true);
    if (child == 1)
        weigh_vertex(sums, nodes->denominator, &weights[1], false);
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++)
        nodes->numerator[k] = packed_sum_reduce(sums[k]);
}

static void read_corners(layer_sums *self, uint32_t index, strip subcubes, const ext_factor *weights) {
    const layer_job *job = self->task->job;
    const ext_factor *fold_weights = self->task->sweep->weights;
    bool is_whole = is_whole_strip(job, subcubes),
         is_base = !job->from.numerators.first.is_ext && !job->fold.bits;
    node_stream numerators = open_nodes(job, &job->from.numerators, index, subcubes.first),
                denominators = open_nodes(job, &job->from.denominators, index, subcubes.first);
    for (unsigned corner = 0; corner < 1u << job->look.bits; corner++) {
        unsigned point = 0;
        for (unsigned axis = job->look.bits; axis-- > 0;)
            point = 3 * point + (corner >> axis & 1);
        strip rows = strip_of_vertex(&job->look, subcubes, corner);
        for (unsigned child = 0; child < 2; child++) {
            packed_fraction *nodes = &self->children[child][point];
            if (is_whole) {
                fold_nodes(nodes->numerator, &numerators, fold_weights, corner, child, &self->seen);
                fold_nodes(nodes->denominator, &denominators, fold_weights, corner, child, &self->seen);
            } else {
                read_fractions(nodes, &self->views[child], fold_weights, index, rows, subcubes.count,
                               &self->seen);
            }
            if (job->to.first && rows.count > 0)
                write_fractions(folded_numerator(job, index, rows.first, child), job->to.rows, nodes,
                                (strip){0, 2 * rows.step, rows.count});
            if (is_base)
                weigh_numerator(nodes, weights, child, true);
            else
                weigh_numerator(nodes, weights, child, false);
        }
    }
}

/* A point that has an axis at infinity is the slope between two earlier ones. */
static void add_point(layer_sums *self, unsigned point) {
    unsigned step = 1;
    while (step <= point && point / step % 3 != 2)
        step *= 3;
    for (unsigned child = 0; step <= point && child < 2; child++) {
        packed_fraction *at = &self->children[child][point];
        const packed_fraction *high = at - step, *low = high - step;
        for (int k = 0; k < EXT_DEGREE; k++) {
            at->numerator[k] = packed_sub(high->numerator[k], low->numerator[k]);
            at->denominator[k] = packed_sub(high->denominator[k], low->denominator[k]);
        }
    }
    const packed_fraction *first = &self->children[0][point], *second = &self->children[1][point];
#pragma GCC unroll 7
    for (int k = 0; k < PRODUCT_TERMS; k++) {
        packed_sum sum = self->totals[point][k];
        for (int i = k < EXT_DEGREE ? 0 : k - EXT_DEGREE + 1; i <= k && i < EXT_DEGREE; i++) {
            sum = packed_sum_add_product(sum, first->numerator[i], second->denominator[k - i]);
            sum =
                packed_sum_trim(packed_sum_add_product(sum, second->numerator[i], first->denominator[k - i]));
        }
        self->totals[point][k] = sum;
    }
}

static void add_subcubes(layer_sums *self, uint32_t index, strip subcubes) {
    const layer_job *job = self->task->job;
    ext eq = eq_of_strip(self, index_of_subcube(job, index, subcubes.first));
    const layer_sweep *s = self->task->sweep;
    ext_factor weights[] = {ext_prepare(ext_mul(eq, weight_of_column(s, job, index, false))),
                            ext_prepare(ext_mul(ext_add(eq, eq), weight_of_column(s, job, index, true)))};
    read_corners(self, index, subcubes, weights);
    for (unsigned point = 0; point < self->points; point++)
        add_point(self, point);
}

static ext total_of_point(const layer_sums *self, unsigned point, const packed *lane_weights) {
    packed words[EXT_DEGREE];
    for (int k = 0; k < EXT_DEGREE; k++) {
        words[k] = packed_sum_reduce(self->totals[point][k]);
        if (k + 1 < EXT_DEGREE)
            words[k] = packed_add(
                words[k], packed_mul_nonresidue(packed_sum_reduce(self->totals[point][k + EXT_DEGREE])));
    }
    packed_ext_mul(words, words, lane_weights);
    return sum_of_lanes(words);
}

/* A rank's subcubes start at a multiple of a power of two. Strips are no longer than that, so that a lane
 * always has the same low bits. */
static unsigned lane_bits_of(const layer_job *job) {
    return min_u32((unsigned)__builtin_ctzll(job->rest.first | LANES), job->rest_variables);
}

static uint64_t layer_strips(const layer_job *job) {
    return divide_up(job->look.subcubes, job->look.bits ? power_of_two(lane_bits_of(job)) : LANES);
}

static void sum_layer(ext *grid, const layer_task *task) {
    const layer_job *job = task->job;
    layer_sums self; /* large, and so only cleared as far as it is used */
    self.seen = packed_broadcast(0);
    self.task = task;
    self.points = grid_points(2, job->look.bits);
    self.lane_bits = lane_bits_of(job);
    self.index = UINT64_MAX;
    self.eq_above[task->sweep->variables] = ext_from_base(FP_ONE);
    memset(self.totals, 0, self.points * sizeof *self.totals);
    for (unsigned child = 0; child < 2; child++)
        self.views[child] = child_columns_of(job, child);
    for (uint64_t at = task->first; at < task->end; at++) {
        uint64_t first = at % task->column_strips << self.lane_bits;
        add_subcubes(&self, (uint32_t)(at / task->column_strips),
                     strip_from(first, min_u64(job->look.subcubes, first + power_of_two(self.lane_bits))));
    }
    ext coordinates[LANES], eq[LANES] = {0};
    packed lane_weights[EXT_DEGREE];
    for (unsigned bit = 0; bit < self.lane_bits; bit++)
        coordinates[bit] = task->sweep->point[round_of_bit(job, bit)];
    eq_table(eq, coordinates, self.lane_bits);
    packed_load_elements(lane_weights, (const char *)eq, sizeof *eq);
    for (unsigned point = 0; point < self.points; point++)
        grid[point] = ext_add(grid[point], total_of_point(&self, point, lane_weights));
    report_words(job->saw_bad_word, packed_largest_lane(self.seen));
}
