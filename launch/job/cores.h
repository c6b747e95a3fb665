/* The cores that a process runs on, as far as that must be settled before OpenMP is loaded. */
#pragma once

#include "options.h"

/* Undoes mpirun's default binding, and has OpenMP's threads sleep when idle if they will outnumber their
 * cores. For either, the program starts afresh. Otherwise it returns whether they will. */
bool cores_settle(const options *chosen, char **arguments);
