/* Each column of a stack's leaves at the GKR's last point. The last layer's sumcheck has folded most of its
 * variables before its tree joined a pile, so this only folds the rest, and on every rank alike. */
#pragma once

#include "trees.h"

typedef struct stack_ends {
    const tree_set *trees;
    struct tree_end *own;
    table_pass *passes;
} stack_ends;

cubesum_status stack_ends_open(stack_ends *self, arena *memory, const tree_set *trees, cubesum_error *error);

/* After the GKR. The trees' riders then have, tree by tree, the numerators and then the denominators. */
cubesum_status stack_ends_find(const stack_ends *self, const element *point, cubesum_error *error);
