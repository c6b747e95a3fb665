/* Finding a tuple that does not cancel, without sorting or moving any leaf. */
#pragma once

#include "leaves.h"

/* Collective: for leaves whose sums do not cancel, the error that says why. The trees are lost. */
cubesum_status diagnose_buses(leaf_maker *leaves, cubesum_error *error);
