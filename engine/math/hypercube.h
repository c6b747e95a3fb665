/* A table's rows as the points of a hypercube, while its variables are bound one by one. The selectors are
 * never stored: they follow in closed form from three weights. */
#pragma once

#include "cubesum/expression.h"
#include "kernels/bytecode.h"
#include "weights.h"

typedef struct hypercube {
    const field_ops *field;
    cubesum_order order;
    uint64_t height;
    unsigned variables, bound;
    /* Weights, over the bound bits alone, of row 0's index, the last row's, and all that are lower than that.
     */
    element first, last, below_last;
} hypercube;

hypercube hypercube_start(const field_ops *field, cubesum_order order, uint64_t height, unsigned variables);
void hypercube_bind(hypercube *self, element challenge);

/* Binds the first `skip` variables, whose values have these weights. */
void hypercube_bind_skip(hypercube *self, const element *weights, unsigned skip);

/* The index bit of the variable that is bound `ahead` rounds after the next. */
static inline unsigned hypercube_bit(const hypercube *self, unsigned ahead) {
    return bit_of_round(self->order, self->variables, self->bound + ahead);
}

/* Those of a point's coordinates that belong to the first `skip` variables, by the bits of a vertex. */
static inline const element *hypercube_skipped(const hypercube *self, const element *point, unsigned skip) {
    return point + (self->order == CUBESUM_LOW ? 0 : self->variables - skip);
}

/* The last row's index among the folded rows; and its vertex in the subcube of the first `bits` variables. */
uint64_t hypercube_last_row(const hypercube *self);
uint64_t hypercube_last_vertex(const hypercube *self, unsigned bits);

/* The weight of the real rows. The unbound variables weigh as `bits` says, by index bit. */
element hypercube_real_rows(const hypercube *self, const bit_weights *bits);

/* Once all variables are bound. */
static inline void hypercube_selectors(const hypercube *self, element values[SELECTOR_COUNT]) {
    values[CUBESUM_IS_FIRST] = self->first;
    values[CUBESUM_IS_LAST] = self->last;
    values[CUBESUM_IS_TRANSITION] = self->below_last;
}
