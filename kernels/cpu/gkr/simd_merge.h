/* Building trees of fractions. A lane takes a subcube depth first, so that no layer is read back. */
#pragma once

#include "simd_fractions.h"

typedef struct merger {
    const merge_job *job;
    uint32_t index;
    column numerators, denominators;
    subcube_split pairs[MAX_MERGED_LAYERS];
    lookahead later[MAX_MERGED_LAYERS + 1][2]; /* in those two, and then in each layer's */
    packed seen;
} merger;

/* The lanes past the strip's end are 0/1. */
INLINE void read_leaves(merger *self, packed_fraction *nodes, strip rows) {
    const column *p = &self->numerators, *q = &self->denominators;
    lookahead_advance(&self->later[0][0], p->data + rows.first * p->stride, p->is_ext);
    lookahead_advance(&self->later[0][1], q->data + rows.first * q->stride, q->is_ext);
    read_strip(nodes->numerator, &self->numerators, rows, false, &self->seen);
    read_strip(nodes->denominator, &self->denominators, rows, true, &self->seen);
}

INLINE void add_fractions(packed_fraction *sum, const packed_fraction *a, const packed_fraction *b,
                          int numerator_words) {
    packed_factor by_a = packed_prepare(a->denominator), by_b = packed_prepare(b->denominator);
#pragma GCC unroll 4
    for (int k = 0; k < EXT_DEGREE; k++) {
        packed_sum cross = packed_sum_zero();
#pragma GCC unroll 4
        for (int i = 0; i < numerator_words; i++) {
            cross = packed_sum_add_product(cross, a->numerator[i], by_b.entries[EXT_DEGREE - 1 + k - i]);
            cross = packed_sum_add_product(cross, b->numerator[i], by_a.entries[EXT_DEGREE - 1 + k - i]);
            if (i > 0)
                cross = packed_sum_trim(cross);
        }
        sum->numerator[k] = packed_sum_reduce(cross);
        sum->denominator[k] = packed_product_word(a->denominator, &by_b, k);
    }
}

/* Makes some rows of job->to[layer], and all that lies below them. */
static void merge_strip(merger *self, packed_fraction *nodes, unsigned layer, strip rows) {
    packed_fraction children[2];
    for (unsigned child = 0; child < 2; child++) {
        strip below = strip_of_vertex(&self->pairs[layer], rows, child);
        if (layer > 0)
            merge_strip(self, &children[child], layer - 1, below);
        else
            read_leaves(self, &children[child], below);
    }
    if (layer == 0 && !self->numerators.is_ext)
        add_fractions(nodes, &children[0], &children[1], 1);
    else
        add_fractions(nodes, &children[0], &children[1], EXT_DEGREE);
    fraction_store to = self->job->to[layer];
    if (!to.first || rows.count == 0)
        return;
    ext *numerators = stored_numerators(to, self->index);
    for (unsigned i = 0; i < 2; i++)
        lookahead_advance(&self->later[layer + 1][i], (char *)(numerators + i * to.rows + rows.first), true);
    write_fractions(numerators, to.rows, nodes, rows);
}

static void look_ahead(merger *self, uint64_t first_subcube) {
    const merge_job *job = self->job;
    bool lie_apart = job->split.subcube_step == 1;
    for (unsigned layer = 0; layer <= job->split.bits; layer++) {
        fraction_columns nodes = layer ? stored_fractions(job->to[layer - 1], job->from.count) : job->from;
        uint64_t rows = lie_apart ? 1 : job->split.subcube_step >> layer; /* of a subcube */
        for (unsigned i = 0; i < 2 && nodes.numerators.first.data; i++) {
            column first = column_of_run(i ? &nodes.denominators : &nodes.numerators, self->index);
            first.data += first_subcube * rows * first.stride;
            self->later[layer][i] = lookahead_of(&first, rows * first.stride, lie_apart);
        }
    }
}

static void merge_rows(const merge_job *job, uint32_t index, uint64_t first, uint64_t end) {
    merger self = {job, index, column_of_run(&job->from.numerators, index),
                   column_of_run(&job->from.denominators, index), .seen = packed_broadcast(0)};
    for (unsigned layer = 0; layer < job->split.bits; layer++)
        self.pairs[layer] = merged_pairs(job, layer);
    look_ahead(&self, first);
    for (uint64_t row = first; row < end; row += LANES) {
        packed_fraction nodes;
        merge_strip(&self, &nodes, job->split.bits - 1, strip_from(row, end));
    }
    report_words(job->saw_bad_word, packed_largest_lane(self.seen));
}
