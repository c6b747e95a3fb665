/* The batching of one claim's skip, by a team of threads. */
#pragma once

#include "batch_team.h"

enum { MOST_VERTICES = 1 << MAX_SKIP_BITS };

/* On coset t, X^size is the node t. */
typedef struct skip_tools {
    unsigned bits;
    fp share, unshift;           /* the inverses of the size, and of coset 1's shift */
    fp roots[MOST_VERTICES / 2]; /* the powers of the inverse of the subgroup's generator */
    fp nodes[MOST_COSETS];
    fp gaps[MOST_COSETS]; /* the inverses of the nodes less 1 */
} skip_tools;

/* A row for each coset; then one for what was left out, and one for eq. */
typedef struct skip_space {
    ext values[(MOST_COSETS + 2) * MOST_VERTICES];
    ext_factor factor[MOST_VERTICES];
} skip_space;

static inline skip_tools skip_tools_of(const batching_pass *pass) {
    skip_tools tools = {pass->skip,
                        fp_inverse(fp_from_canonical(1u << pass->skip)),
                        fp_inverse(fp_root(pass->skip + COSET_BITS)),
                        {FP_ONE},
                        {FP_ONE},
                        {0}};
    fp root = fp_power(tools.unshift, MOST_COSETS), node = fp_root(COSET_BITS);
    for (unsigned i = 1; i < MOST_VERTICES / 2; i++)
        tools.roots[i] = fp_mul(tools.roots[i - 1], root);
    for (unsigned i = 1; i < MOST_COSETS; i++) {
        tools.nodes[i] = fp_mul(tools.nodes[i - 1], node);
        tools.gaps[i] = fp_inverse(fp_sub(tools.nodes[i], FP_ONE));
    }
    return tools;
}

INLINE ext skip_value(const skip_batching *self, unsigned bits, unsigned row, unsigned vertex) {
    if (row < self->job.degree)
        return take_sum(self->job.sums, (row << bits) + vertex);
    if (row == self->job.degree)
        return self->job.has_left_out
                   ? self->left_out[(vertex >= self->last_vertex) + (vertex > self->last_vertex)]
                   : element_zero();
    return self->eq ? ext_mul(self->job.weight, self->eq[vertex]) : self->job.weight;
}

/* The inverse transform of each row but for its scale, from bit-reversed order to the natural one. */
INLINE void transform_rows(ext *values, unsigned rows, const skip_tools *tools, team threads) {
    for (unsigned stage = 0; stage < tools->bits; stage++) {
        unsigned half = 1u << stage;
        TEAM_FOR(pair, rows << (tools->bits - 1), threads) {
            unsigned offset = pair & (half - 1);
            ext *low = values + (2 * pair - offset);
            ext turned = ext_scale(low[half], tools->roots[offset << (tools->bits - 1 - stage)]);
            low[half] = ext_sub(*low, turned);
            *low = ext_add(*low, turned);
        }
        team_barrier();
    }
}

/* Coefficient `index` of each coset's row is one polynomial's value at that node. This puts its coefficients
 * in their place, by Newton's differences. */
INLINE void join_cosets(const skip_batching *self, ext *values, unsigned index, const skip_tools *tools) {
    size_t size = power_of_two(tools->bits), cosets = self->job.degree;
    ext *part = values + index, left_out = ext_scale(part[cosets * size], tools->share);
    const fp *nodes = tools->nodes + self->coset_shift;
    fp unshift = fp_power(tools->unshift, index);
    fp scale = self->coset_shift ? fp_mul(tools->share, unshift) : tools->share;
    for (size_t t = 0; t < cosets; t++, scale = fp_mul(scale, unshift))
        part[t * size] =
            t < self->first_coset ? element_zero() : ext_add(ext_scale(part[t * size], scale), left_out);
    for (size_t order = 1; order < cosets; order++)
        for (size_t t = cosets - 1; t >= order; t--)
            part[t * size] =
                ext_scale(ext_sub(part[t * size], part[(t - 1) * size]),
                          fp_mul(tools->gaps[order],
                                 tools->nodes[(MOST_COSETS + order - t - self->coset_shift) % MOST_COSETS]));
    for (size_t node = cosets - 1; node-- > 0;)
        for (size_t t = node; t + 1 < cosets; t++)
            part[t * size] = ext_sub(part[t * size], ext_scale(part[(t + 1) * size], nodes[node]));
}

INLINE void batch_skip(const skip_batching *self, skip_space *space, const skip_tools *tools, team threads) {
    const batching_job *job = &self->job;
    unsigned bits = tools->bits, size = 1u << bits, count = job->degree << bits;
    unsigned factor_count = self->eq ? size : 1;
    ext *values = space->values;
    TEAM_FOR(i, count + 2 * size, threads)
        values[i] = skip_value(self, bits, i >> bits, reverse_bits(i, bits));
    team_barrier();
    transform_rows(values, job->degree + 2, tools, threads);
    TEAM_FOR(i, size, threads) {
        join_cosets(self, values, i, tools);
        space->factor[i] = ext_prepare(ext_scale(values[count + size + i], tools->share));
    }
    team_barrier();
    TEAM_FOR(i, job->kept ? count : 0, threads)
        job->kept[i] = values[i];
    /* Only a false zerocheck has higher coefficients, and a later round shows that. */
    TEAM_FOR(k, job->degree * (size - 1) + factor_count, threads) {
        ext_sum sum = ext_sum_zero();
        for (unsigned i = k < count ? 0 : k + 1 - count; i < min_u32(k + 1, factor_count); i++)
            ext_sum_add_terms(&sum, values[k - i], EXT_DEGREE, &space->factor[i]);
        add_to_total(job->total, k, ext_sum_reduce(&sum));
    }
}
