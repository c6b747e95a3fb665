/* Expressions in a canonical form: each distinct node once, operands first, and no lets. */
#pragma once

#include "builder.h"

typedef struct numbered_node {
    node_kind kind;
    uint32_t a, b; /* places in the list, as far as the kind has operands */
    uint64_t number;
    cubesum_expr source; /* the first of the builder's that is equal to it */
} numbered_node;

typedef struct numbering {
    numbered_node *nodes;
    uint32_t count;
    uint32_t *roots; /* the place of each */
} numbering;

static inline unsigned node_operand_count(node_kind kind) {
    return kind == NODE_NEG || kind == NODE_POW ? 1 : kind >= NODE_ADD && kind <= NODE_MUL ? 2 : 0;
}

/* It only reads the builder, which any number of threads may therefore share. Its lets have no cycle. */
cubesum_status numbering_make(numbering *self, arena *memory, const cubesum_builder *builder,
                              const cubesum_expr *roots, size_t root_count, cubesum_error *error);
