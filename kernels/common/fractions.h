/* Reading, adding and folding the nodes of a tree of fractions. */
#pragma once

#include "cubesum/source.h"
#include "fold.h"
#include "kernels/fractions.h"

typedef struct fraction {
    ext numerator, denominator;
} fraction;

INLINE fraction fraction_padding(void) {
    fraction padding = {element_zero(), ext_from_base(FP_ONE)};
    return padding;
}

/* As it is stored. */
INLINE fraction fraction_load(const fraction_columns *from, uint32_t index, uint64_t row) {
    column p = column_of_run(&from->numerators, index), q = column_of_run(&from->denominators, index);
    fraction stored = {column_load_as(&p, row, p.is_ext, p.is_aligned),
                       column_load_as(&q, row, q.is_ext, q.is_aligned)};
    return stored;
}

/* From that to the internal form. It is a step of its own, so that a GPU can do other work in between. */
INLINE fraction fraction_convert(const fraction_columns *from, fraction stored, fp *largest) {
    watch_words(largest, stored.numerator);
    watch_words(largest, stored.denominator);
    fraction converted = {column_convert(&from->numerators.first, stored.numerator, true),
                          column_convert(&from->denominators.first, stored.denominator, true)};
    return converted;
}

/* Only the first `words` coefficients of the numerators can be other than zero. */
INLINE fraction fraction_add(fraction a, fraction b, int words) {
    ext_factor by_a = ext_prepare(a.denominator), by_b = ext_prepare(b.denominator);
    ext_sum numerator = ext_sum_zero(), denominator = ext_sum_zero();
    ext_sum_add_terms(&numerator, a.numerator, words, &by_b);
    ext_sum_add_terms(&numerator, b.numerator, words, &by_a);
    ext_sum_add_terms(&denominator, a.denominator, EXT_DEGREE, &by_b);
    fraction sum = {ext_sum_reduce(&numerator), ext_sum_reduce(&denominator)};
    return sum;
}

/* One of the two children of every parent, as columns of their own with a row a parent. */
typedef struct child_columns {
    fraction_columns nodes;
    subcube_split fold;
} child_columns;

INLINE child_columns child_columns_of(const layer_job *job, unsigned child) {
    child_columns view = {job->from, job->fold};
    uint64_t first = child * job->children.vertex_step,
             rows = job->children.rows - min_u64(job->children.rows, first);
    view.fold.rows = job->children.subcube_step == 2 ? (rows + 1) / 2 : min_u64(rows, job->children.subcubes);
    column *parts[] = {&view.nodes.numerators.first, &view.nodes.denominators.first};
    UNROLL
    for (unsigned i = 0; i < 2; i++) {
        parts[i]->data += rows ? first * parts[i]->stride : 0;
        parts[i]->stride *= job->children.subcube_step;
    }
    return view;
}

/* What padding adds to a folded denominator: a fold reads it as 0, and it is 1. It ends its subcube. */
INLINE ext padding_weight(const subcube_split *fold, const ext_factor *weights, uint64_t row) {
    if (fold->bits == 0)
        return ext_from_base(row < fold->rows ? 0 : FP_ONE);
    ext sum = element_zero();
    for (unsigned vertex = 1u << fold->bits; vertex-- > 0 && vertex_row(fold, row, vertex) >= fold->rows;)
        sum = ext_add(sum, ext_unprepare(&weights[vertex]));
    return sum;
}

INLINE ext *folded_numerator(const layer_job *job, uint32_t index, uint64_t parent, unsigned child) {
    uint64_t row = index * job->column_parents + row_map_at(job->place, parent);
    return stored_numerators(job->to, job->column_parents ? 0 : index) + (row << job->children.bits) + child;
}

/* The numerator or the denominator of a node of a job's fold. */
INLINE ext folded_part(const layer_job *job, const ext_factor *weights, uint32_t index, uint64_t parent,
                       unsigned child, bool is_denominator) {
    child_columns view = child_columns_of(job, child);
    column source = is_denominator ? column_of_run(&view.nodes.denominators, index)
                                   : column_of_run(&view.nodes.numerators, index);
    ext padding = is_denominator ? padding_weight(&view.fold, weights, parent) : element_zero();
    if (vertex_row(&view.fold, parent, 0) >= view.fold.rows)
        return padding;
    fp largest = 0;
    ext real = fold_row_by(&view.fold, weights, &source, parent, &largest);
    report_words(job->saw_bad_word, largest);
    return ext_add(real, padding);
}

/* Writes one value of a tree that joins a bundle. Its job->to.rows numerators precede its denominators. */
INLINE void join_bundle(const layer_job *job, const ext_factor *weights, uint64_t place) {
    bool is_denominator = place >= job->to.rows;
    uint64_t node = place - is_denominator * job->to.rows, parent = node >> job->children.bits;
    uint64_t index = parent >> job->rest_variables, row = parent - (index << job->rest_variables);
    if (job->is_high)
        row = reverse_bits((uint32_t)row, job->rest_variables);
    job->to.first[place] =
        index < job->from.count && row < job->fold.subcubes
            ? folded_part(job, weights, (uint32_t)index, row,
                          (unsigned)(node - (parent << job->children.bits)), is_denominator)
            : ext_from_base(is_denominator ? FP_ONE : 0);
}

/* That of a subcube in the whole tree. */
INLINE uint64_t index_of_subcube(const layer_job *job, uint32_t index, uint64_t subcube) {
    return (job->first_column + index) << job->rest_variables | row_map_at(job->rest, subcube);
}

INLINE ext eq_of_bit(const layer_job *job, const ext *point, uint64_t index, unsigned bit) {
    ext coordinate = point[round_of_bit(job, bit)];
    return index >> bit & 1 ? coordinate : ext_sub(ext_from_base(FP_ONE), coordinate);
}

/* eq of the bits from `first` to `end` of a subcube's index. Two bits a step halve the chain of products. */
INLINE ext eq_of_bits(const layer_job *job, const ext *point, uint64_t index, unsigned first, unsigned end) {
    ext product = (end - first) % 2 ? eq_of_bit(job, point, index, first++) : ext_from_base(FP_ONE);
    for (unsigned bit = first; bit < end; bit += 2)
        product = ext_mul(product,
                          ext_mul(eq_of_bit(job, point, index, bit), eq_of_bit(job, point, index, bit + 1)));
    return product;
}

/* A layer's pass with its weights prepared. It holds no host pointer, so it can be a kernel's parameter. */
typedef struct layer_sweep {
    ext_factor weights[1 << MAX_LAYER_ROUNDS];
    ext point[CUBESUM_MAX_VARIABLES];
    unsigned variables;
    const element *tree_weights;
    uint64_t *sums;
} layer_sweep;

/* One column's a, or its b/2. */
INLINE ext weight_of_column(const layer_sweep *s, const layer_job *job, uint32_t index, bool of_denominator) {
    if (s->tree_weights)
        return s->tree_weights[2 * index + of_denominator];
    return of_denominator ? job->half_denominator_weight : job->numerator_weight;
}

static inline void layer_sweep_prepare(layer_sweep *prepared, const layer_pass *pass) {
    prepare_weights(prepared->weights, pass->weights, pass->fold_bits);
    memcpy(prepared->point, pass->point, pass->variables * sizeof(ext));
    prepared->variables = pass->variables;
    prepared->tree_weights = pass->tree_weights;
    prepared->sums = pass->sums;
}
