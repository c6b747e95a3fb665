/* Where the trees' layers lie. On the device they lie as on a stack, the deepest first, and are proved from
 * its top. So all that a layer needs only in its turn goes just after it, where the dead ones were. */
#pragma once

#include "gkr_plan.h"

/* Decides which layers are kept and which are streamed, and places all. Trees whose leaves are made keep to
 * `allowed` bytes as far as they can; the bundle comes on top of that. No collective depends on it. */
void gkr_layout_make(gkr_plan *self, const machine *rank, size_t allowed);

/* Of so many rows of leaves that are made; and of their numerators, which the denominators follow. */
size_t gkr_layout_leaf_bytes(const gkr_plan *self, const tree_plan *tree, uint64_t rows);
size_t gkr_layout_numerator_bytes(const gkr_plan *self, const tree_plan *tree, uint64_t rows);
