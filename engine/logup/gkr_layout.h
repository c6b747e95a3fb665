/* Where the trees' layers lie. On the device they lie as on a stack, the deepest first, and are proved from
 * its top. So all that a layer needs only in its turn goes just after it, where the dead ones were. */
#pragma once

#include "gkr_plan.h"

/* Decides which layers are kept, and places all. The folds' sizes are known. */
void gkr_layout_make(gkr_plan *self, const machine *rank);

/* Of leaves that are made, whose denominators follow them. */
size_t gkr_layout_numerator_bytes(const gkr_plan *self, const tree_plan *tree);
