/* The GKR by the book: whole padded layers, a table of eq, and each round's polynomial at four points. */
#include "grove.h"

#include <stdlib.h>

enum { ROUND_COEFFICIENTS = 4 };

/* Node i of layer L is nodes[2^L + i], so the children of nodes[n] are nodes[2n] and nodes[2n + 1]. */
typedef struct naive_tree {
    cubesum_fraction *nodes;
    unsigned row_bits, depth;
} naive_tree;

typedef struct examiner {
    cubesum_field field;
    const gkr_outcome *outcome;
    const cubesum_value *message, *challenge;
    naive_tree trees[MAX_GROVE_TREES], *live[MAX_GROVE_TREES];
    size_t live_count;
    cubesum_value point[CUBESUM_MAX_VARIABLES];
} examiner;

static cubesum_fraction fraction_sum(cubesum_field field, cubesum_fraction a, cubesum_fraction b) {
    return (cubesum_fraction){naive_add(field, naive_mul(field, a.numerator, b.denominator),
                                        naive_mul(field, b.numerator, a.denominator)),
                              naive_mul(field, a.denominator, b.denominator)};
}

static cubesum_fraction fraction_line(cubesum_field field, cubesum_fraction low, cubesum_fraction high,
                                      cubesum_value t) {
    return (cubesum_fraction){naive_line(field, low.numerator, high.numerator, t),
                              naive_line(field, low.denominator, high.denominator, t)};
}

static unsigned bits_of(uint64_t count) { return count > 1 ? 1 + bits_of((count + 1) / 2) : 0; }

/* The bit of (column << row_bits | row) that is merged in this step. */
static unsigned merged_bit(const grove *whole, const naive_tree *tree, unsigned step) {
    return whole->order == CUBESUM_HIGH && step < tree->row_bits ? tree->row_bits - 1 - step : step;
}

static naive_tree grow(const grove *whole, size_t index) {
    const cubesum_tree *given = &whole->trees[index];
    naive_tree tree = {NULL, bits_of(given->height), bits_of(given->height) + bits_of(given->columns)};
    uint64_t leaves = (uint64_t)1 << tree.depth;
    tree.nodes = zeroed(2 * leaves, sizeof *tree.nodes);
    for (uint64_t leaf = 0; leaf < leaves; leaf++) {
        uint64_t cell = 0;
        for (unsigned step = 0; step < tree.depth; step++)
            cell |= (leaf >> step & 1) << merged_bit(whole, &tree, step);
        uint64_t place = cell >> tree.row_bits, row = cell - (place << tree.row_bits);
        tree.nodes[leaves + leaf] = (cubesum_fraction){naive_integer(0), naive_integer(1)};
        if (place < given->columns && row < given->height)
            tree.nodes[leaves + leaf] =
                (cubesum_fraction){*matrix_at(&whole->numerators[index], place, row),
                                   *matrix_at(&whole->denominators[index], place, row)};
    }
    for (uint64_t node = leaves; node-- > 1;)
        tree.nodes[node] = fraction_sum(whole->field, tree.nodes[2 * node], tree.nodes[2 * node + 1]);
    return tree;
}

static void expect_values(examiner *self, const void *values, size_t bytes) {
    assert_memory_equal(self->message, values, bytes);
    self->message += bytes / sizeof *self->message;
}

static void expect_step(examiner *self, cubesum_gkr_step step) {
    cubesum_value noted = naive_integer(step);
    expect_values(self, &noted, sizeof noted);
}

static cubesum_fraction child_at(const examiner *self, const cubesum_fraction *children, uint64_t pair,
                                 unsigned child, cubesum_value t) {
    return fraction_line(self->field, children[4 * pair + child], children[4 * pair + 2 + child], t);
}

static cubesum_value round_at(const examiner *self, unsigned layer, const cubesum_value *weights,
                              const cubesum_value *eq, uint64_t pairs, cubesum_value t) {
    cubesum_field field = self->field;
    cubesum_value total = {{0}};
    for (size_t i = 0; i < self->live_count; i++, weights += 2) {
        const cubesum_fraction *children = self->live[i]->nodes + ((uint64_t)2 << layer);
        for (uint64_t pair = 0; pair < pairs; pair++) {
            cubesum_fraction parent = fraction_sum(field, child_at(self, children, pair, 0, t),
                                                   child_at(self, children, pair, 1, t));
            cubesum_value weighed = naive_add(field, naive_mul(field, weights[0], parent.numerator),
                                              naive_mul(field, weights[1], parent.denominator));
            total =
                naive_add(field, total,
                          naive_mul(field, weighed, naive_line(field, eq[2 * pair], eq[2 * pair + 1], t)));
        }
    }
    return total;
}

static cubesum_value *eq_table(const examiner *self, unsigned layer) {
    cubesum_value *eq = zeroed((size_t)1 << layer, sizeof *eq);
    eq[0] = naive_integer(1);
    for (uint64_t half = 1, bit = 0; bit < layer; half *= 2, bit++) {
        for (uint64_t i = 0; i < half; i++) {
            eq[half + i] = naive_mul(self->field, eq[i], self->point[bit]);
            eq[i] = naive_sub(self->field, eq[i], eq[half + i]);
        }
    }
    return eq;
}

/* Folds the children in place. */
static void check_rounds(examiner *self, unsigned layer) {
    const cubesum_value *weights = self->challenge;
    cubesum_value *eq = eq_table(self, layer);
    expect_step(self, CUBESUM_GKR_WEIGHTS);
    self->challenge += 2 * self->live_count;
    for (unsigned round = 0; round < layer; round++, self->message += ROUND_COEFFICIENTS) {
        uint64_t pairs = (uint64_t)1 << (layer - 1 - round);
        expect_step(self, CUBESUM_GKR_ROUND);
        for (uint64_t t = 0; t < ROUND_COEFFICIENTS; t++) {
            cubesum_value sent =
                naive_polynomial_at(self->field, self->message, ROUND_COEFFICIENTS, naive_integer(t));
            assert_value_equal(sent, round_at(self, layer, weights, eq, pairs, naive_integer(t)));
        }
        cubesum_value bound = self->point[round + 1] = *self->challenge++;
        for (uint64_t pair = 0; pair < pairs; pair++) {
            eq[pair] = naive_line(self->field, eq[2 * pair], eq[2 * pair + 1], bound);
            for (size_t i = 0; i < 2 * self->live_count; i++) {
                cubesum_fraction *children = self->live[i / 2]->nodes + ((uint64_t)2 << layer);
                children[2 * pair + i % 2] = child_at(self, children, pair, i % 2, bound);
            }
        }
    }
    free(eq);
}

static void check_claim(const examiner *self, const naive_tree *tree) {
    const cubesum_fraction *last = tree->nodes + ((uint64_t)1 << tree->depth);
    cubesum_tree_claim claim = {
        .sum = tree->nodes[1],
        .leaves = tree->depth ? fraction_line(self->field, last[0], last[1], self->point[0]) : last[0]};
    for (unsigned step = 0; step < tree->depth; step++)
        claim.point[merged_bit(self->outcome->whole, tree, step)] = self->point[step];
    assert_memory_equal(&self->outcome->claims[tree - self->trees], &claim, sizeof claim);
}

static void check_children(examiner *self, unsigned layer) {
    expect_step(self, CUBESUM_GKR_CHILDREN);
    for (size_t i = 0; i < self->live_count; i++)
        expect_values(self, self->live[i]->nodes + ((uint64_t)2 << layer), 2 * sizeof(cubesum_fraction));
    self->point[0] = *self->challenge++;
}

void check_outcome_by_the_book(const gkr_outcome *outcome) {
    const grove *whole = outcome->whole;
    examiner self = {whole->field, outcome, outcome->messages.values, whole->challenges, .live_count = 0};
    expect_step(&self, CUBESUM_GKR_ROOTS);
    for (size_t i = 0; i < whole->tree_count; i++) {
        self.trees[i] = grow(whole, i);
        expect_values(&self, &self.trees[i].nodes[1], sizeof(cubesum_fraction));
    }
    for (unsigned layer = 0;; layer++) {
        self.live_count = 0;
        for (naive_tree *tree = self.trees; tree < self.trees + whole->tree_count; tree++) {
            if (tree->depth == layer)
                check_claim(&self, tree);
            if (tree->depth > layer)
                self.live[self.live_count++] = tree;
        }
        if (self.live_count == 0)
            break;
        check_rounds(&self, layer);
        check_children(&self, layer);
    }
    assert_ptr_equal(self.message, outcome->messages.values + outcome->messages.count);
    assert_ptr_equal(self.challenge, whole->challenges + outcome->drawn);
    for (size_t i = 0; i < whole->tree_count; i++)
        free(self.trees[i].nodes);
}
