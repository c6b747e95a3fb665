/* The phases of making a proof, of checking one against its tables, and of making a key. Each list ends with
 * NULL. */
#pragma once

#include "phase.h"

extern const phase *const phases_of_proving[];
extern const phase *const phases_of_verifying[];
extern const phase *const phases_of_key[];
extern const phase *const phases_of_checking[];

/* For jobs that take only these. */
extern const phase phases_binding, phases_check;
