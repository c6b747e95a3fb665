/* The phases that only a committed proof has. Those up to the key's also make a key by itself. */
#pragma once

#include "phase.h"

extern const phase phase_of_counting, phase_of_digits, phase_of_fixed_columns, phase_of_key, phase_of_witness,
    phase_of_openings;

static inline bool is_committed(const proof_inputs *inputs) { return inputs->use != INPUTS_PLAIN; }
