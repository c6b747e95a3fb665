/* Making a lookup's leaves. A lane takes a subcube, and merges its leaves while they are at hand. */
#pragma once

#include "kernels/common/leaves.h"
#include "simd_merge.h"

enum { LEAF_VERTICES = 1 << MAX_FUSED_LAYERS };

typedef struct leaf_maker {
    packed_fraction leaves[LEAF_VERTICES];
    packed seen;
    const leaf_job *job;
    uint32_t lookup;
    const leaf_form *form;
    fraction constant;
    bound_term terms[BOUND_TERMS]; /* the first ones with a column */
    magnitudes counts;
} leaf_maker;

INLINE void add_base_term(packed_sum *sums, packed word, ext weight, int words) {
#pragma GCC unroll 4
    for (int k = 0; k < words; k++)
        sums[k] = packed_sum_trim(packed_sum_add_scaled(sums[k], word, ext_get(weight, k)));
}

/* All vertices of a term's column are read at once, as they may be adjacent. */
typedef packed term_words[LEAF_VERTICES * EXT_DEGREE];

INLINE void add_bound_terms(packed *total, const bound_term *terms, term_words *read, uint32_t count,
                            unsigned vertex, int words) {
    packed_sum sums[EXT_DEGREE];
#pragma GCC unroll 4
    for (int k = 0; k < words; k++)
        sums[k] = packed_sum_zero();
    for (uint32_t i = 0; i < count; i++) {
        if (words > 1 && terms[i].source.is_ext) {
            ext_factor weight = ext_prepare(terms[i].weight);
            weigh_vertex(sums, read[i] + (size_t)vertex * EXT_DEGREE, &weight, false);
        } else {
            add_base_term(sums, read[i][vertex], terms[i].weight, words);
        }
    }
#pragma GCC unroll 4
    for (int k = 0; k < words; k++)
        total[k] = packed_add(total[k], packed_sum_reduce(sums[k]));
}

/* To the numerators, or the denominators, of a strip's subcubes. */
static void add_terms(leaf_maker *self, strip subcubes, uint32_t first, uint32_t end, bool are_counts) {
    const leaf_job *job = self->job;
    for (uint32_t count; (count = min_u32(end - first, BOUND_TERMS)) > 0; first += count) {
        bound_term later[BOUND_TERMS];
        term_words read[BOUND_TERMS];
        bool are_bound = first + count <= self->form->first_value + BOUND_TERMS;
        const bound_term *terms = are_bound ? self->terms + (first - self->form->first_value) : later;
        for (uint32_t i = 0; i < count; i++) {
            if (!are_bound)
                later[i] = bind_term(job, job->terms[first + i]);
            read_vertices(read[i], &terms[i].source, &job->held, subcubes, &self->seen);
        }
        for (unsigned vertex = 0; vertex < 1u << job->held.bits; vertex++) {
            packed_fraction *leaf = &self->leaves[vertex];
            if (are_counts && job->is_plain)
                add_bound_terms(leaf->numerator, terms, read, count, vertex, 1);
            else
                add_bound_terms(are_counts ? leaf->numerator : leaf->denominator, terms, read, count, vertex,
                                EXT_DEGREE);
        }
    }
}

static void pad_leaves(packed_fraction *leaves, unsigned real_lanes) {
    for (int k = 0; k < EXT_DEGREE; k++) {
        fp numerators[LANES] = {0}, denominators[LANES];
        for (unsigned lane = 0; lane < LANES; lane++)
            denominators[lane] = k == 0 ? FP_ONE : 0;
        memcpy(numerators, &leaves->numerator[k], real_lanes * sizeof(fp));
        memcpy(denominators, &leaves->denominator[k], real_lanes * sizeof(fp));
        leaves->numerator[k] = packed_load((const char *)numerators);
        leaves->denominator[k] = packed_load((const char *)denominators);
    }
}

static void add_counts(leaf_maker *self, const packed *numerators, strip rows) {
    const leaf_job *job = self->job;
    uint64_t limit = job->counts.limits[self->lookup];
    magnitudes total = self->counts;
    ext counts[LANES];
    fp words[LANES];
    packed canonical = packed_to_canonical(numerators[0]);
    memcpy(words, &canonical, sizeof words);
    if (job->leaves.has_ext_numerators)
        packed_store_elements(counts, numerators);
    for (unsigned lane = 0; lane < rows.count; lane++) {
        bool is_ext = job->leaves.has_ext_numerators;
        magnitudes own = is_ext ? magnitude_of(counts[lane], false, true)
                                : magnitude_of(ext_from_base(words[lane]), true, false);
        total = join_counts(total, own, is_ext);
        if (own.largest > limit)
            report_excess(job, self->lookup, rows.first + lane * rows.step);
    }
    self->counts = total;
}

static void write_leaves(const leaf_store *to, uint32_t lookup, const packed_fraction *leaves, strip rows) {
    uint64_t first = lookup * to->rows;
    write_strip(to->denominators + first, leaves->denominator, rows);
    if (to->has_ext_numerators) {
        write_strip((ext *)to->numerators + first, leaves->numerator, rows);
        return;
    }
    fp words[LANES], *out = (fp *)to->numerators + first + rows.first;
    bool is_dense = rows.count == LANES && rows.step == 1;
    memcpy(is_dense ? out : words, leaves->numerator, sizeof words);
    for (unsigned lane = 0; !is_dense && lane < rows.count; lane++)
        out[lane * rows.step] = words[lane];
}

static void write_merged(const leaf_maker *self, unsigned layer, const packed_fraction *nodes, strip rows) {
    fraction_store to = self->job->merged[layer];
    if (to.first && rows.count > 0)
        write_fractions(stored_numerators(to, self->lookup), to.rows, nodes, rows);
}

static void merge_leaves(const leaf_maker *self, strip subcubes) {
    const leaf_job *job = self->job;
    subcube_split merged = merged_subcubes(job);
    packed_fraction parents[2], root;
    for (unsigned i = 0; i < 1u << merged.bits; i++) {
        const packed_fraction *a = &self->leaves[merging_vertex(&job->whole, 2 * i)],
                              *b = &self->leaves[merging_vertex(&job->whole, 2 * i + 1)];
        if (job->leaves.has_ext_numerators)
            add_fractions(&parents[i], a, b, EXT_DEGREE);
        else
            add_fractions(&parents[i], a, b, 1);
        write_merged(self, 0, &parents[i], strip_of_vertex(&merged, subcubes, i));
    }
    if (merged.bits > 0) {
        add_fractions(&root, &parents[0], &parents[1], EXT_DEGREE);
        write_merged(self, 1, &root, subcubes);
    }
}

static void make_strip(leaf_maker *self, strip held) {
    const leaf_job *job = self->job;
    for (unsigned vertex = 0; vertex < 1u << job->held.bits; vertex++) {
        for (int k = 0; k < EXT_DEGREE; k++) {
            self->leaves[vertex].numerator[k] = packed_broadcast(ext_get(self->constant.numerator, k));
            self->leaves[vertex].denominator[k] = packed_broadcast(ext_get(self->constant.denominator, k));
        }
    }
    add_terms(self, held, self->form->first_value, self->form->first_count, false);
    add_terms(self, held, self->form->first_count, self->form->end, true);
    strip subcubes = {job->first_subcube + held.first, 1, held.count};
    for (unsigned vertex = 0; vertex < 1u << job->held.bits; vertex++) {
        strip rows = strip_of_vertex(&job->whole, subcubes, vertex);
        if (rows.count < LANES)
            pad_leaves(&self->leaves[vertex], rows.count);
        if (job->counts.sums)
            add_counts(self, self->leaves[vertex].numerator, rows);
        if (job->leaves.denominators && rows.count > 0)
            write_leaves(&job->leaves, self->lookup, &self->leaves[vertex], rows);
    }
    if (job->held.bits > 0)
        merge_leaves(self, subcubes);
}

static void make_leaves(const leaf_job *job, uint64_t number) {
    leaf_task task = leaf_task_of(job, number);
    leaf_maker self; /* large, and so only cleared as far as it is used */
    self.seen = packed_broadcast(0);
    self.job = job;
    self.lookup = task.lookup;
    self.form = &job->forms[task.lookup];
    self.constant = constant_leaf(job, self.form);
    self.counts = (magnitudes){0};
    for (uint32_t i = 0; i < min_u32(self.form->end - self.form->first_value, BOUND_TERMS); i++)
        self.terms[i] = bind_term(job, job->terms[self.form->first_value + i]);
    for (uint64_t subcube = task.first; subcube < task.end; subcube += LANES)
        make_strip(&self, strip_from(subcube, task.end));
    if (job->counts.sums)
        add_to_magnitude_sums(&job->counts, task.lookup, self.counts);
    report_words(job->saw_bad_word, packed_largest_lane(self.seen));
}
