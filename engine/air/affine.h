/* Expressions as weighted sums of atoms. An atom is a column, a next-row column, the constant 1, or a part
 * that is no such sum: a product, a selector or a public. */
#pragma once

#include "builder.h"

enum { ATOM_ONE = 0 };

typedef struct affine_term {
    uint64_t
        factor; /* a base word in internal form. It may be 0, so that the atoms reach all that is written */
    uint32_t atom;
} affine_term;

static inline element affine_factor(affine_term part) { return (element){.pairs = {part.factor}}; }

typedef struct affine_forms {
    affine_term *terms;
    uint32_t *starts; /* of each expression's terms, and their end */
    cubesum_expr *atoms;
    uint32_t atom_count;
} affine_forms;

/* The others are read where they lie. */
static inline bool affine_is_computed(const affine_forms *self, const cubesum_builder *builder,
                                      uint32_t atom) {
    node_kind kind = builder->nodes[self->atoms[atom]].kind;
    return atom != ATOM_ONE && kind != NODE_COLUMN && kind != NODE_NEXT;
}

cubesum_status affine_find(affine_forms *self, arena *memory, cubesum_builder *builder,
                           const cubesum_expr *expressions, size_t count, cubesum_error *error);
