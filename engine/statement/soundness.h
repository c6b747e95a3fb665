/* The soundness of docs/protocol.md. `commitments` are a committed proof's, and else NULL. */
#pragma once

#include "committed.h"

double soundness_bits(const instance *self, const lane_layout *commitments);
cubesum_status soundness_check(const instance *self, const lane_layout *commitments, unsigned min_bits,
                               cubesum_error *error);
